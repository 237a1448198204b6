// An unchanged program that compiles 50 different kernels, timed whole, with the drop-in and
// without.
#include "bench/bench.h"

#include <stdlib.h>

enum { KERNELS = 50, ROUNDS = 3, HIT_ROUNDS = 5 };

static double time_program(const char *const *launcher, const char *hiprtc, const char *option) {
  const double start = seconds_now();
  peer raw = peer_start_under(launcher, hiprtc);
  for (int i = 0; i < KERNELS; i++) {
    peer_job job = default_job(corpus[i % CORPUS_SIZE]);
    job.file = format("%d.hip", i);
    job.options = KILN_LIST("-I" KILN_SOURCE_DIR "/kernels-src", option);
    peer_send(&raw, &job);
  }
  for (int i = 0; i < KERNELS; i++) peer_receive(&raw);
  peer_stop(&raw);
  return seconds_now() - start;
}

// Each is one of the corpus, and a small kernel of its own.
static void write_kernels(void) {
  for (int i = 0; i < KERNELS; i++)
    write_file(format("%d.hip", i),
               format("%s\n__global__ void own%d(float *x) { x[threadIdx.x] *= %d; }\n",
                      read_file(default_job(corpus[i % CORPUS_SIZE]).file, nullptr), i, i + 2));
}

static bool beside_comgr_cache(const char *comgr_3, double second_run) {
  double times[1 + HIT_ROUNDS];
  setenv("AMD_COMGR_CACHE", "1", 1);
  setenv("AMD_COMGR_CACHE_DIR", "comgr-cache", 1);
  for (int round = 0; round <= HIT_ROUNDS; round++)
    times[round] = time_program(nullptr, comgr_3, "-no-integrated-cpp");
  setenv("AMD_COMGR_CACHE", "0", 1);
  return report("drop-in, second run (peer: COMgr's cache)", median(times + 1, HIT_ROUNDS),
                second_run, 10);
}

bool bench_drop_in(const char *hiprtc, const char *comgr_3) {
  const char *const *exec = KILN_LIST(KILN_TOOL, "exec", "--");
  double raw[ROUNDS], first[ROUNDS], second[ROUNDS];
  write_kernels();
  for (int round = 0; round < ROUNDS; round++) {
    use_new_cache();
    raw[round] = time_program(nullptr, hiprtc, nullptr);
    first[round] = time_program(exec, hiprtc, nullptr);
    second[round] = time_program(exec, hiprtc, nullptr);
  }
  bool met =
      report("drop-in, 50 kernels, first run", median(raw, ROUNDS), median(first, ROUNDS), 2);
  met &= report("drop-in, second run", median(raw, ROUNDS), median(second, ROUNDS), 100);
  return (!comgr_3 || beside_comgr_cache(comgr_3, median(second, ROUNDS))) && met;
}
