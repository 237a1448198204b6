// Jobs that differ only in their template instances, compiled in one unit. Each gets an entry of
// its own, under the key that it would have alone, and all point to one code object.
#pragma once

#include "api/task.h"

typedef struct batch {
  arena memory;
  work work;
  VECTOR(kiln_task *) variants; // tasks that missed and are not queued
} batch;

// Whether two jobs could share a unit.
bool batch_can_join(const job *a, const job *b);
// Free it with arena_free, once its work is done. Variants that it leaves without an entry are for
// the caller to queue alone, where each meets its own error.
batch *batch_new(void);
