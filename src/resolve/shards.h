// Deals a manifest's variants out to shards, the same way on every machine. A batch stays whole, so
// that it compiles to the same code in any number of shards.
#pragma once

#include "resolve/manifest.h"

enum { SHARD_LIMIT = 1000000 };

typedef struct dealer {
  size_t count, *loads; // variants so far, for each shard
  size_t turn, level;   // the next shard whose load is within this level gets the next batch
  size_t in_batch;
  int64_t macros; // a checksum of those of the batch
} dealer;

dealer dealer_new(arena *memory, size_t shards);
// Call it before the variants of each kernel and target.
void dealer_start(dealer *self);
// Returns the shard, counted from 0.
size_t dealer_next(dealer *self, const manifest_kernel *kernel, strings params);
