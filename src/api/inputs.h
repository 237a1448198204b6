// Makes a launch's arguments from what the manifest declares.
#pragma once

#include "api/launch.h"

enum { INPUTS_MARGIN = 256 };

typedef struct made_inputs {
  const kiln_kernel *kernel;
  arena memory;
  union slot *slots;
  void **values;
  kiln_arg *args;
  uint64_t bytes; // in its buffers
  kiln_error **error;
  bool for_checking; // integers are 0 or 1 rather than 0, and a margin follows each buffer
} made_inputs;

// `values` holds "NAME=VALUE" in place of the scalars' defaults. Free it whether or not that
// worked.
bool inputs_make(made_inputs *state, const kiln_kernel *kernel, const char *const *values,
                 bool for_checking, kiln_error **error);
// Accepts a zeroed one.
void inputs_free(made_inputs *state);
// `numbers` is from kernel_read_integers.
size_t inputs_buffer_size(const kiln_kernel *kernel, const declared_arg *declared,
                          const int64_t *numbers, kiln_error **error);
// Returns the last "NAME=VALUE" given for each scalar.
strings inputs_check_values(const launch_spec *spec, const char *const *values, arena *memory,
                            kiln_error **error);
