// Finds the entry that comes closest to a job that missed.
#pragma once

#include "model/difference.h"
#include "store/packs.h"

typedef struct comparison {
  arena memory;
  job made_for;
  entry *nearest; // without its code; or NULL
  differences found;
} comparison;

// Unless `thorough`, looks at a few entries and only as far as it takes to name the cause. Returns
// NULL if there is none.
comparison *nearest_find(database *db, file_hashes *known, const job *request,
                         const toolchain *tools, bool thorough, kiln_error **error);
// These two accept NULL.
kiln_cause comparison_cause(const comparison *self);
void comparison_free(comparison *self);
