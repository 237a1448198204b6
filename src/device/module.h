// Code objects on a device, and their functions. Each call makes the device current while it runs.
#pragma once

#include "device/function.h"

// `code` must outlive the module: HIP keeps the pointer.
void *module_load(const gpu *device, const void *code, kiln_error **error);
// Waits, where unloading does not, for launches that may still use a module.
void module_await_launches(const gpu *device);
void module_unload(const gpu *device, void *module);
// Fills all of the function but the types of its arguments.
bool module_find_function(const gpu *device, void *module, const kiln_metadata *kernel,
                          arena *memory, function *found, kiln_error **error);
