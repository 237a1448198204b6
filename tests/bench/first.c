// The very first compile: a new process and an empty cache, beside HIPRTC in a new process.
#include "bench/bench.h"

enum { ROUNDS = 9 };

bool bench_first(const char *hiprtc) {
  const peer_job job = default_job("saxpy");
  double peer_times[ROUNDS], times[ROUTE_COUNT][ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    for (route way = 0; way < ROUTE_COUNT; way++) {
      use_new_cache();
      times[way][round] = time_route(way, hiprtc, &job, nullptr);
    }
    peer_times[round] = time_new_peer(hiprtc, &job);
  }
  bool met = true;
  for (route way = 0; way < ROUTE_COUNT; way++)
    met &= report(format("the very first compile, %s", route_names[way]),
                  median(peer_times, ROUNDS), median(times[way], ROUNDS), 1 / 1.1);
  return met;
}
