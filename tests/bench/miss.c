// A miss with one worker, from the request to the stored entry, beside HIPRTC already loaded.
#include "bench/bench.h"

#include <math.h>

enum { WARM_UP = 2, ROUNDS = 15 };

double time_miss(kiln *k, const peer_job *job) {
  kiln_error *error = nullptr;
  const double start = seconds_now();
  const kiln_code *code =
      kiln_compile(k,
                   KILN_REQUEST(.file = job->file, .target = job->target, .params = job->params,
                                .entries = KILN_LIST(job->entry), .options = job->options),
                   &error);
  const double seconds = seconds_now() - start;
  require(code && code->origin == KILN_ORIGIN_COMPILED && !code->not_stored,
          kiln_error_text(error));
  kiln_code_free(code);
  return seconds;
}

void time_misses(kiln *k, peer *raw, peer_job job, int rounds, double *peer_seconds,
                 double *kiln_seconds) {
  double peer_times[WARM_UP + ROUNDS], kiln_times[WARM_UP + ROUNDS];
  require(rounds <= ROUNDS, "too many rounds");
  for (int round = 0; round < WARM_UP + rounds; round++) {
    job.params = KILN_LIST(format("UNUSED=%d", round));
    kiln_times[round] = time_miss(k, &job);
    peer_send(raw, &job);
    peer_times[round] = peer_receive(raw);
  }
  *peer_seconds = median(peer_times + WARM_UP, rounds);
  *kiln_seconds = median(kiln_times + WARM_UP, rounds);
}

bool bench_miss(const char *hiprtc) {
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 1), nullptr);
  peer raw = peer_start(hiprtc);
  // The built-in header of ROCm 5 is smaller, and so is the gain.
  const bool is_rocm_5 = strstr(hiprtc, ".so.5") != nullptr;
  double peer_mean = 1, kiln_mean = 1;
  bool met = true;
  for (int i = 0; i < CORPUS_SIZE; i++) {
    double peer_time = 0, kiln_time = 0;
    time_misses(k, &raw, default_job(corpus[i]), ROUNDS, &peer_time, &kiln_time);
    met &= report(format("miss, %s", corpus[i]), peer_time, kiln_time,
                  strcmp(corpus[i], "saxpy") ? 1
                  : is_rocm_5                ? 3
                                             : 6);
    peer_mean *= pow(peer_time, 1.0 / (double)CORPUS_SIZE);
    kiln_mean *= pow(kiln_time, 1.0 / (double)CORPUS_SIZE);
  }
  peer_stop(&raw);
  kiln_close(k);
  return report("miss, geometric mean", peer_mean, kiln_mean, is_rocm_5 ? 2 : 3) && met;
}
