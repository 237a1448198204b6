// The arguments that variants are tried on: it keeps their buffers as they were, and checks
// outputs.
#pragma once

#include "api/inputs.h"
#include "api/stopwatch.h"

typedef struct rig_buffer {
  const declared_arg *declared;
  element_type type;
  void *address, *saved;
  size_t size, whole_size; // without and with its margin
  bool saved_on_host;
  char *expected; // NULL unless it is compared
  double scale;
} rig_buffer;

typedef struct rig {
  arena memory;
  const kiln_tune_options *options;
  const tune_spec *spec;
  const runtime *api;
  made_inputs made;
  const kiln_arg *args;
  int64_t *numbers;
  kiln_launch_options how;
  VECTOR(rig_buffer) buffers;
  char *seen; // room for the largest output
  stopwatch watch;
} rig;

// `first` is the default variant, which must outlive the rig. Close it whether or not this worked.
bool rig_open(rig *self, const kiln_kernel *first, const kiln_tune_options *options,
              kiln_error **error);
// Puts the buffers back. Accepts a zeroed one.
void rig_close(rig *self, kiln_error **error);
// "NAME=VALUE,..." for the integer arguments.
const char *rig_size(const rig *self, const kiln_kernel *first, arena *memory);

// Puts back the buffers that a kernel may write, or all.
bool rig_restore(rig *self, bool all, kiln_error **error);
// One launch on restored buffers. Returns its seconds.
double rig_run(rig *self, const kiln_kernel *kernel, bool restore_all, kiln_error **error);
// Makes the outputs as they are now the reference, but for those that the caller has given.
bool rig_take_reference(rig *self, kiln_error **error);
// Returns how the outputs differ from it, or NULL. `thoroughly` also looks at the inputs.
const char *rig_check(rig *self, bool thoroughly, arena *memory, kiln_error **error);
// Whether a variant's buffers are no longer than these.
bool rig_fits(const rig *self, const kiln_kernel *kernel, kiln_error **error);
