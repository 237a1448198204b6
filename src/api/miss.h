#pragma once

#include "api/task.h"

// One compile in a worker that has `tools` loaded. They are NULL if it is to identify them
// meanwhile.
typedef struct miss {
  kiln *k;
  worker *assigned;
  const toolchain *tools;
  const atomic_bool *cancelled;
  bool use_prelude, among_many;
  // Its outcome. The caller frees the arena.
  arena memory;
  result compiled;
  double seconds;
} miss;

// By the first pack that has anything like the request, or else by the cache.
kiln_cause miss_cause(kiln *k, const job *request, const toolchain *tools);

bool miss_compile(miss *state, job *request, kiln_error **error);
// Makes an entry for a job from the outcome's code and `record`, and stores it. Returns a
// reference.
entry *miss_keep(const miss *state, const job *request, bytes record, kiln_error **error);
