// The variants of one search, and the order in which to try them.
#pragma once

#include "base/table.h"
#include "model/trial.h"
#include "resolve/manifest.h"

typedef struct candidate {
  trial row;
  bool wanted; // it agrees with the parameters that the caller has fixed
  bool taken, tried;
  UT_hash_handle hh;
} candidate;

typedef VECTOR(candidate *) candidates;

typedef struct space {
  arena *memory;
  const manifest_kernel *kernel;
  strings chosen, pinned; // the caller's parameters: their own, and those of `tune`
  candidate *by_variant;
  candidates shuffled, promising;
  size_t next, turns;
} space;

// Its first four fields are set.
bool space_fill(space *self, const tuning_problem *of, kiln_error **error);
void space_free(space *self);
candidate *space_find(const space *self, const char *variant);
// One that is wanted and not yet taken, or NULL.
candidate *space_take(space *self);
// Has those that differ from it in one parameter tried soon.
void space_favour(space *self, const candidate *best);
// All its parameters, in a list that ends in NULL.
const char *const *space_params(const space *self, const candidate *each, arena *memory);
