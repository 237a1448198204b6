// Finds the entry that comes closest to a job that missed.
#pragma once

#include "model/difference.h"
#include "store/store.h"

typedef struct comparison {
  arena memory;
  job made_for;
  entry *nearest; // without its code; or NULL
  differences found;
} comparison;

// Unless `thorough`, looks at a few entries and only as far as it takes to name the cause. Returns
// NULL if there is none.
comparison *nearest_find(store *cache, const job *request, const digest *toolchain_id,
                         bool thorough, kiln_error **error);
// These two accept NULL.
kiln_cause comparison_cause(const comparison *self);
void comparison_free(comparison *self);
