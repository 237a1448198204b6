#pragma once

#include "api/kernel.h"

// The start of each public call on a kernel: whether to go on.
static inline bool kernel_is_usable(const kiln_kernel *kernel, kiln_error **error) {
  if (error && *error) return false;
  if (!kernel && error) error_set(error, KILN_ERROR_INPUT, "the kernel is NULL");
  return kernel != nullptr;
}

// Its end: gives the caller `cause`, if there is one, with the kernel's name. Returns whether not.
bool kernel_report(const kiln_kernel *kernel, kiln_error *cause, kiln_error **error);
// Reads each integer argument into its place in `numbers`, for the manifest's expressions.
void kernel_read_integers(const kiln_kernel *kernel, void *const *values, int64_t *numbers);
bool kernel_launch(const kiln_kernel *kernel, const kiln_launch_options *how, const kiln_arg *args,
                   kiln_error **error);
