// A miss with one worker, from the request to the stored entry, beside HIPRTC already loaded.
#include "bench/bench.h"

#include <math.h>

enum { WARM_UP = 2, ROUNDS = 15 };

double time_miss(kiln *k, const peer_job *job) {
  kiln_error *error = NULL;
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

bool bench_miss(const char *hiprtc) {
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 1), NULL);
  peer raw = peer_start(hiprtc);
  double peer_mean = 1, kiln_mean = 1;
  bool met = true;
  for (int i = 0; i < CORPUS_SIZE; i++) {
    double peer_times[WARM_UP + ROUNDS], kiln_times[WARM_UP + ROUNDS];
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
      peer_job job = default_job(corpus[i]);
      job.params = KILN_LIST(format("UNUSED=%d", round));
      kiln_times[round] = time_miss(k, &job);
      peer_send(&raw, &job);
      peer_times[round] = peer_receive(&raw);
    }
    const double peer_time = median(peer_times + WARM_UP, ROUNDS);
    const double kiln_time = median(kiln_times + WARM_UP, ROUNDS);
    met &= report(format("miss, %s", corpus[i]), peer_time, kiln_time,
                  strcmp(corpus[i], "saxpy") ? 1 : 3);
    peer_mean *= pow(peer_time, 1.0 / CORPUS_SIZE);
    kiln_mean *= pow(kiln_time, 1.0 / CORPUS_SIZE);
  }
  peer_stop(&raw);
  kiln_close(k);
  return report("miss, geometric mean", peer_mean, kiln_mean, 2) && met;
}
