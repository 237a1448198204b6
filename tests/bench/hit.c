// `kiln compile` hitting in a new process, beside HIPRTC in a new process hitting COMgr 3's cache.
#include "bench/bench.h"

#include <stdlib.h>

enum { WARM_UP = 2, ROUNDS = 15, RESIDENT_LIMIT_KB = 10000 };

static bool bench_kernel(const char *hiprtc, const char *kernel, long *peak_kb) {
  peer_job job = default_job(kernel);
  job.output = "peer.co";
  // COMgr's cache covers a compile only when preprocessing is a step of its own.
  job.options = KILN_LIST("-no-integrated-cpp");
  const char *const *command =
      KILN_LIST(KILN_TOOL, "compile", job.file, "--target", job.target, "-o", "kiln.co", "--entry",
                job.entry ? job.entry : kernel);
  double peer_times[WARM_UP + ROUNDS], kiln_times[WARM_UP + ROUNDS];
  for (int round = 0; round < WARM_UP + ROUNDS; round++) {
    struct rusage usage;
    kiln_times[round] = time_tool(command, &usage);
    peer_times[round] = time_new_peer(hiprtc, &job);
    if (round >= WARM_UP && usage.ru_maxrss > *peak_kb) *peak_kb = usage.ru_maxrss;
  }
  return report(format("hit, new process, %s", kernel), median(peer_times + WARM_UP, ROUNDS),
                median(kiln_times + WARM_UP, ROUNDS), 10);
}

bool bench_hit(const char *comgr_3_hiprtc) {
  use_new_cache();
  setenv("AMD_COMGR_CACHE", "1", 1);
  setenv("AMD_COMGR_CACHE_DIR", "comgr-cache", 1);
  bool met = true;
  long peak_kb = 0;
  for (int i = 0; i < CORPUS_SIZE; i++) met &= bench_kernel(comgr_3_hiprtc, corpus[i], &peak_kb);
  const bool small = peak_kb < RESIDENT_LIMIT_KB;
  printf("hit, new process: at most %.1f MB resident (target: under 10)%s\n", (double)peak_kb / 1e3,
         small ? "" : "  MISSED");
  return met && small;
}
