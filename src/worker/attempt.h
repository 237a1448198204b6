// One run of a compiler on a job.
#pragma once

#include "model/entry.h"

typedef struct attempt {
  bool standard, bare, early_inline, use_prelude, may_cut; // how it is run
  strings marked;                                          // as in a unit
  bool compiled, used_prelude, was_cut;
  entry made; // its log; and if it compiled, its code and options
} attempt;

// Fails only if the compiler could not be run.
bool attempt_run(attempt *run, job *request, kiln_error **error);
