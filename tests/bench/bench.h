// Each measurement runs kiln and its peer in turn, so that a noisy machine slows both alike.
#pragma once

#include "support/peer.h"

#define BENCH_TARGET "gfx90a"
#define BENCH_MANIFEST SOURCE_PATH("config/kernels.yaml")

// Each returns whether its targets were met. KILN_ROCM names the toolchain.
bool bench_miss(const char *hiprtc);
bool bench_languages(void);
bool bench_first(const char *hiprtc);
void bench_wide(const char *hiprtc);
bool bench_standard(void);
bool bench_prewarm(const char *hiprtc);
bool bench_batches(const char *hiprtc);
// `comgr_3` may be NULL.
bool bench_drop_in(const char *hiprtc, const char *comgr_3);
bool bench_pack(void);
bool bench_remote(const char *hiprtc);
// The peer is always COMgr 3, the first with a cache.
bool bench_hit(const char *hiprtc, const char *comgr_3_hiprtc);

// The ways to kiln from a new process.
typedef enum route { ROUTE_TOOL, ROUTE_API, ROUTE_DROP_IN, ROUTE_COUNT } route;
extern const char *const route_names[ROUTE_COUNT];
// One request, from the process's start to its exit. `usage` may be NULL.
double time_route(route way, const char *hiprtc, const peer_job *job, struct rusage *usage);
// Misses of one worker and of a peer, each already running, in turn. Sets the medians.
void time_misses(kiln *k, peer *raw, peer_job job, int rounds, double *peer_seconds,
                 double *kiln_seconds);

// Generated sources. Each returns the path of the main file.
const char *write_hip_of_size(size_t size);
const char *write_opencl_of_size(size_t size);
const char *write_assembly_of_size(size_t source_size, size_t code_size);
const char *write_hip_with_headers(int count);

// Points KILN_CACHE_DIR at an empty folder.
void use_new_cache(void);
// The kernel with the manifest's defaults.
peer_job default_job(const char *kernel);
// Runs the tool with its output dropped, and returns the seconds from start to exit.
double time_tool(const char *const *arguments, struct rusage *usage);
// A new process of HIPRTC, from start to exit.
double time_new_peer(const char *hiprtc, const peer_job *job);
// Two new processes of HIPRTC that share the jobs, from start to exit.
double time_two_peers(const char *hiprtc, const peer_job *jobs, int count);
// The same as a miss through the API, which has to store its entry.
double time_miss(kiln *k, const peer_job *job);
// Prints a row of the table, and returns whether the ratio reaches `target`.
bool report(const char *what, double peer_seconds, double kiln_seconds, double target);
