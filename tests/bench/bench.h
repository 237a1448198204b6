// Each measurement runs kiln and its peer in turn, so that a noisy machine slows both alike.
#pragma once

#include "support/peer.h"

#define BENCH_TARGET "gfx90a"
#define BENCH_MANIFEST SOURCE_PATH("config/kernels.yaml")

// Each returns whether its targets were met. KILN_ROCM names the toolchain.
bool bench_miss(const char *hiprtc);
bool bench_prewarm(const char *hiprtc);
// The peer is always COMgr 3, the first with a cache.
bool bench_hit(const char *comgr_3_hiprtc);

// Points KILN_CACHE_DIR at an empty folder.
void use_new_cache(void);
// The kernel with the manifest's defaults.
peer_job default_job(const char *kernel);
// Runs the tool with its output dropped, and returns the seconds from start to exit.
double time_tool(const char *const *arguments, struct rusage *usage);
// Prints a row of the table, and returns whether the ratio reaches `target`.
bool report(const char *what, double peer_seconds, double kiln_seconds, double target);
