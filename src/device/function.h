// A loaded kernel, and the checks that stand between a launch and the runtime, which makes few.
// None of these allocates unless it fails.
#pragma once

#include "device/gpu.h"

enum { ARGUMENT_LIMIT = 1024 };

typedef struct wanted_arg {
  uint32_t size;
  bool is_pointer, may_be_either;
  uint8_t type;                 // a kiln_type, where a manifest declares it
  const char *name, *type_name; // the latter may be NULL
} wanted_arg;

typedef struct function {
  const gpu *device;
  void *module, *handle;
  const kiln_metadata *kernel;
  VECTOR(wanted_arg) args;
  uint32_t max_threads;
  size_t max_dynamic_shared;
  kiln_launch_options usual; // has the block for a launch that gives none
} function;

// Puts each argument's address in `values`, which has room for ARGUMENT_LIMIT.
bool function_check_arguments(const function *self, const kiln_arg *args, void **values,
                              kiln_error **error);
// `how` gives either items or blocks.
bool function_launch(const function *self, const kiln_launch_options *how, void **values,
                     kiln_error **error);
unsigned function_occupancy(const function *self, unsigned threads, size_t shared_bytes,
                            kiln_error **error);

static inline bool extents_given(const uint64_t *extents) {
  return extents[0] | extents[1] | extents[2];
}
