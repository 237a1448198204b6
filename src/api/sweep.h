// A prewarm or a replay under way.
#pragma once

#include "api/batch.h"
#include "resolve/shards.h"
#include "store/pack_writer.h"

typedef struct sweep {
  kiln *k;
  const kiln_prewarm_options *options;
  arena memory;
  targets wanted;
  const manifest_kernel *kernel;
  const target *target;
  VECTOR(kiln_task *) in_flight;
  VECTOR(batch *) batches; // in flight too
  // The run of variants that is being gathered: those that hit count too, so that the manifest
  // alone decides where it ends.
  job *first;
  size_t gathered;
  batch *gathering;
  trials winners; // of its kernel and target, if only those are wanted
  dealer shards;
  picks for_pack;
  size_t window;
  uint64_t work_seen;
  kiln_counts counts;
  kiln_error **error;
} sweep;

// Reads the options.
bool sweep_prepare(sweep *state);
// Whether the cache can be written, and the toolchain has the targets that are wanted.
bool sweep_check_means(sweep *state);
// Counts the variants and finds the manifest's mistakes, before anything is compiled.
bool sweep_plan(sweep *state);
targets sweep_targets_of(sweep *state, const manifest_kernel *kernel);
// Makes these the sweep's kernel and target.
void sweep_turn_to(sweep *state, const manifest_kernel *kernel, const target *id);
// Whether their next variant is wanted, and in its shard.
bool sweep_takes(sweep *state, strings params);
