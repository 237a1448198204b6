// `kiln prewarm` of a family of template instances in batches, from an empty cache, beside two
// processes of HIPRTC that compile each alone.
#include "bench/bench.h"

enum { INSTANCE_LIMIT = 64, ROUNDS = 3 };

typedef struct family {
  const char *source, *manifest;
  peer_job jobs[INSTANCE_LIMIT];
  kiln_metadata in_batch[INSTANCE_LIMIT];
  int count;
} family;

static bool note_instance(void *user, const kiln_progress *progress) {
  family *all = user;
  if (!progress->code || all->count == INSTANCE_LIMIT) return true;
  all->in_batch[all->count] = *progress->code->entries[0];
  all->jobs[all->count++] =
      (peer_job){all->source, BENCH_TARGET, format("%s", progress->code->entries[0]->name)};
  return true;
}

static int count_worse_than_alone(const family *all) {
  static kiln_request requests[INSTANCE_LIMIT];
  static const char *entries[INSTANCE_LIMIT][2];
  kiln_result alone[INSTANCE_LIMIT];
  for (int i = 0; i < all->count; i++) {
    entries[i][0] = all->jobs[i].entry;
    requests[i] = *KILN_REQUEST(.file = all->source, .target = BENCH_TARGET, .entries = entries[i]);
  }
  use_new_cache();
  kiln *k = kiln_open(nullptr, nullptr);
  require(!kiln_compile_many(k, requests, (size_t)all->count, alone), "an instance fails alone");
  int worse = 0;
  for (int i = 0; i < all->count; i++) {
    const kiln_metadata *a = &all->in_batch[i], *b = alone[i].code->entries[0];
    worse +=
        a->vgprs > b->vgprs || a->agprs > b->agprs || a->sgprs > b->sgprs || a->spills > b->spills;
    kiln_code_free(alone[i].code);
  }
  kiln_close(k);
  return worse;
}

static bool bench_family(const char *hiprtc, const char *name, double target) {
  static family all;
  all = (family){format(SOURCE_PATH("tests/bench/kernels/%s.hip"), name),
                 format(SOURCE_PATH("tests/bench/kernels/%s.yaml"), name)};
  double peer_times[ROUNDS], kiln_times[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    use_new_cache();
    kiln_times[round] = time_tool(KILN_LIST(KILN_TOOL, "prewarm", all.manifest, "-j2"), nullptr);
    kiln *k = kiln_open(KILN_OPTIONS(.manifest = all.manifest), nullptr);
    if (!round) kiln_prewarm(k, KILN_PREWARM(.on_progress = note_instance, .user = &all), nullptr);
    kiln_close(k);
    peer_times[round] = time_two_peers(hiprtc, all.jobs, all.count);
  }
  const bool met = report(format("batches, %d %s instances", all.count, name),
                          median(peer_times, ROUNDS), median(kiln_times, ROUNDS), target);
  const int worse = count_worse_than_alone(&all);
  printf("  with more registers or spills than alone: %d\n", worse);
  return met && !worse;
}

bool bench_batches(const char *hiprtc) {
  const bool small = bench_family(hiprtc, "small", 8);
  return bench_family(hiprtc, "heavy", 2) && small;
}
