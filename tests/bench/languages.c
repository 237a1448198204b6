// Misses in OpenCL C and assembly, beside COMgr already loaded.
#include "bench/bench.h"

enum { ROUNDS = 15 };

bool bench_languages(void) {
  const struct {
    const char *name;
    peer_job job;
    double target;
  } rows[] = {{"OpenCL C, leaky_relu", {SOURCE_PATH("kernels-src/leaky_relu.cl"), BENCH_TARGET}, 2},
              {"OpenCL C, generated", {write_opencl_of_size(2000), BENCH_TARGET}, 2},
              {"assembly, generated", {write_assembly_of_size(2000, 0), BENCH_TARGET}, 0}};
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 1), nullptr);
  peer raw = peer_start(find_comgr());
  bool met = true;
  for (int i = 0; i < LENGTH(rows); i++) {
    double peer_time = 0, kiln_time = 0;
    time_misses(k, &raw, rows[i].job, ROUNDS, &peer_time, &kiln_time);
    met &= report(format("miss, %s", rows[i].name), peer_time, kiln_time, rows[i].target);
  }
  peer_stop(&raw);
  kiln_close(k);
  return met;
}
