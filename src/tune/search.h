// A search under way.
#pragma once

#include "api/handle.h"
#include "tune/rig.h"
#include "tune/space.h"

typedef struct search {
  arena memory;
  kiln *k;
  const kiln_tune_options *options;
  const gpu *device;
  kiln_kernel *first; // the default variant
  tuning_problem of;
  space variants;
  rig bench;
  candidate *fallback; // the default's
  candidates tried;
  bool has_reference, in_final;
  double started, best_seconds;
  size_t done;
  kiln_error *cause, **error; // the second points to the first
  kiln_tuning tuning;
} search;

static inline bool search_has_own_standard(const search *self) {
  return self->options->reference || self->options->tolerance > 0;
}

// ---- attempt.c: one variant ----

// Returns whether to go on.
bool search_report(search *self, const candidate *running, const candidate *ended);
// Loads it. Returns NULL, and records why, if it is dropped.
kiln_kernel *search_load(search *self, candidate *each);
// One launch, which is checked if asked. Returns its seconds; or 0, and records why.
double search_run(search *self, candidate *each, const kiln_kernel *kernel, bool checked);
// Loads, checks and times it, and records the outcome.
void search_try(search *self, candidate *each);
// Has the reference ready and the default variant tried. Does nothing if they are.
bool search_make_reference(search *self);
// Takes an error, and records it. One that says nothing of the variant ends the search.
void search_blame(search *self, candidate *each, kiln_error *cause, bool has_run);
// Counts a candidate whose outcome is set as tried.
void search_note(search *self, candidate *each);
void search_record(search *self, candidate *each, kiln_outcome outcome, const char *reason);

// ---- sweep.c ----

// Tries the variants that are left, until the budget is spent.
void search_sweep(search *self);

// ---- finals.c ----

// Times the fastest again, unless nothing has changed, and ranks `tried`.
void search_decide(search *self);
