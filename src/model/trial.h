// What is stored of one variant's trial. cache/tuning.sql describes the fields.
#pragma once

#include "model/entry.h"

// What one search is for.
typedef struct tuning_problem {
  const char *kernel, *params, *file, *processor, *device, *size, *basis;
} tuning_problem;

typedef struct trial {
  kiln_trial result;
  tuning_problem of;
  const char *sources;
  uint32_t place;
} trial;

typedef VECTOR(trial) trials;

static inline bool trial_ran_right(const trial *self) {
  return self->result.outcome <= KILN_OUTCOME_SLOW;
}
