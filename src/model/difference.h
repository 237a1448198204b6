// What sets a request apart from an entry. All text is put in `memory`, or points into the jobs.
#pragma once

#include "model/entry.h"

typedef VECTOR(kiln_difference) differences;

// Adds one, unless the two are equal. NULL stands for absent.
void differences_add(arena *memory, differences *to, kiln_difference found);
// `variables` stand in for those of `now`.
void differences_of_jobs(arena *memory, differences *to, const job *was, const job *now,
                         strings variables);
// `now` has the same paths as `was`.
void differences_of_inputs(arena *memory, differences *to, const job *request, inputs was,
                           inputs now);
