// A hit in a new process, beside HIPRTC in a new process hitting COMgr 3's cache.
#include "bench/bench.h"

#include <stdlib.h>

enum { WARM_UP = 2, ROUNDS = 15, RESIDENT_LIMIT_KB = 10000, HEADERS = 400 };

// The drop-in's program loads HIPRTC whatever kiln does, so it has no target.
static bool bench_job(const char *hiprtc, const char *comgr_3, peer_job job, const char *name,
                      double target, long *peak_kb) {
  peer_job cached = job;
  cached.output = "peer.co";
  // COMgr's cache covers a compile only when preprocessing is a step of its own.
  cached.options = KILN_LIST("-no-integrated-cpp");
  double peer_times[WARM_UP + ROUNDS], times[ROUTE_COUNT][WARM_UP + ROUNDS];
  for (int round = 0; round < WARM_UP + ROUNDS; round++) {
    for (route way = 0; way < ROUTE_COUNT; way++) {
      struct rusage usage;
      times[way][round] = time_route(way, hiprtc, &job, &usage);
      if (way != ROUTE_DROP_IN && round >= WARM_UP && usage.ru_maxrss > *peak_kb)
        *peak_kb = usage.ru_maxrss;
    }
    peer_times[round] = time_new_peer(comgr_3, &cached);
  }
  bool met = true;
  for (route way = 0; way < ROUTE_COUNT; way++)
    met &= report(format("hit, new process, %s, %s", name, route_names[way]),
                  median(peer_times + WARM_UP, ROUNDS), median(times[way] + WARM_UP, ROUNDS),
                  way == ROUTE_DROP_IN ? 0 : target);
  return met;
}

bool bench_hit(const char *hiprtc, const char *comgr_3_hiprtc) {
  use_new_cache();
  setenv("AMD_COMGR_CACHE", "1", 1);
  setenv("AMD_COMGR_CACHE_DIR", "comgr-cache", 1);
  const peer_job many = {write_hip_with_headers(HEADERS), BENCH_TARGET};
  bool met = true;
  long peak_kb = 0;
  for (int i = 0; i < CORPUS_SIZE; i++)
    met &= bench_job(hiprtc, comgr_3_hiprtc, default_job(corpus[i]), corpus[i], 20, &peak_kb);
  met &= bench_job(hiprtc, comgr_3_hiprtc, many, "400 headers", 10, &peak_kb);
  const bool small = peak_kb < RESIDENT_LIMIT_KB;
  printf("hit, new process: at most %.1f MB resident (target: under 10)%s\n", (double)peak_kb / 1e3,
         small ? "" : "  MISSED");
  return met && small;
}
