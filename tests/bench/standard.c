// A miss for sources that HIPRTC cannot compile, under the default dialect and so with the attempt
// that fails. The peers are an offline build, and kiln itself without its preludes.
#include "bench/bench.h"

#include <unistd.h>

enum { WARM_UP = 2, ROUNDS = 5 };

#define HIPCC "/usr/bin/hipcc"

static bool bench_source(kiln *k, const char *name) {
  double with[WARM_UP + ROUNDS], without[WARM_UP + ROUNDS], offline[WARM_UP + ROUNDS] = {};
  peer_job job = {.file = format(SOURCE_PATH("tests/inputs/%s.hip"), name), .target = BENCH_TARGET};
  const bool has_hipcc = access(HIPCC, X_OK) == 0;
  for (int round = 0; round < WARM_UP + ROUNDS; round++) {
    job.params = KILN_LIST(format("UNUSED=%d", round));
    job.options = nullptr;
    with[round] = time_miss(k, &job);
    // Any -Xclang rules out the prelude.
    job.options = KILN_LIST("-Xclang", "-fno-pch-timestamp");
    without[round] = time_miss(k, &job);
    if (has_hipcc)
      offline[round] =
          time_tool(KILN_LIST(HIPCC, "--genco", "-std=c++17", ("--offload-arch=" BENCH_TARGET),
                              "-o", "offline.co", job.file),
                    nullptr);
  }
  const double ours = median(with + WARM_UP, ROUNDS);
  const bool met =
      report(format("%s, beside no prelude", name), median(without + WARM_UP, ROUNDS), ours, 2);
  return (!has_hipcc ||
          report(format("%s, beside hipcc", name), median(offline + WARM_UP, ROUNDS), ours, 2)) &&
         met;
}

bool bench_standard(void) {
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 1), nullptr);
  bool met = bench_source(k, "std_headers");
  if (access("/usr/include/rocprim", F_OK) == 0) met &= bench_source(k, "block_reduce");
  kiln_close(k);
  return met;
}
