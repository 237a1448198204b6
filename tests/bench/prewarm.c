// `kiln prewarm` from an empty cache, beside two processes of HIPRTC that share the work. The peer
// compiles only the manifest's HIP variants and stores nothing.
#include "bench/bench.h"

enum { ROUNDS = 3, JOB_LIMIT = 512, PARAM_LIMIT = 8 };

typedef struct variants {
  peer_job jobs[JOB_LIMIT];
  const char *params[JOB_LIMIT][PARAM_LIMIT];
  int count;
} variants;

static bool note_variant(void *user, const kiln_progress *progress) {
  variants *all = user;
  for (int i = 0; progress->kernel && i < CORPUS_SIZE && all->count < JOB_LIMIT; i++) {
    if (strcmp(progress->kernel, corpus[i]) != 0) continue;
    const char **params = all->params[all->count];
    for (int j = 0; j < PARAM_LIMIT - 1 && progress->params[j]; j++)
      params[j] = format("%s", progress->params[j]);
    all->jobs[all->count++] = corpus_job(corpus[i], format("%s", progress->target), params);
  }
  return true;
}

bool bench_prewarm(const char *hiprtc) {
  static variants all;
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.manifest = BENCH_MANIFEST), nullptr);
  const kiln_counts counts = kiln_prewarm(
      k, KILN_PREWARM(.dry_run = true, .on_progress = note_variant, .user = &all), nullptr);
  kiln_close(k);
  require(all.count >= 100, "the manifest has too few HIP variants");
  double peer_times[ROUNDS], kiln_times[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    use_new_cache();
    kiln_times[round] = time_tool(KILN_LIST(KILN_TOOL, "prewarm", BENCH_MANIFEST, "-j2"), nullptr);
    peer_times[round] = time_two_peers(hiprtc, all.jobs, all.count);
  }
  return report(format("prewarm, %zu variants (peer: %d)", counts.total, all.count),
                median(peer_times, ROUNDS), median(kiln_times, ROUNDS), 2);
}
