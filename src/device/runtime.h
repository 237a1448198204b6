// The HIP runtime or the CUDA driver, loaded at run time.
#pragma once

#include "base/text.h"
#include "device/runtime_api.h"
#include "model/target.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define RUNTIME_OWN_SLOT(name, ...) int (*name)(__VA_ARGS__);
#define RUNTIME_SLOT(name, hip, cuda, ...) RUNTIME_OWN_SLOT(name, __VA_ARGS__)
#define RUNTIME_CONSTANT(name, ...) int name;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct runtime {
  platform platform;
  int device_count;
  RUNTIME_FUNCTIONS(RUNTIME_SLOT)
  RUNTIME_LATER_FUNCTIONS(RUNTIME_SLOT)
  HIP_FUNCTIONS(RUNTIME_OWN_SLOT)
  CUDA_FUNCTIONS(RUNTIME_OWN_SLOT)
  RUNTIME_CONSTANTS(RUNTIME_CONSTANT)
  const char *(*hipGetErrorString)(int);
} runtime;

// Takes the application's own runtime if that has a device. Only where the application has no HIP
// runtime does it load one: from `rocm_folder`, which may be NULL, or else the system's.
bool runtime_load(runtime *api, const char *rocm_folder, kiln_error **error);
// Whether the process is exiting and the runtime may be torn down, as when a static object's
// destructor closes the handle. Calling it then would crash.
bool runtime_has_ended(void);
// Sets the error for a status that is not success. `doing` completes "cannot ...".
bool runtime_check(const runtime *api, int status, const char *doing, kiln_error **error);

// What modules belong to: 1 more than HIP's current device, or CUDA's context. 0 for none.
static inline uintptr_t runtime_context(const runtime *api) {
  void *context = nullptr;
  int device = -1;
  if (api->platform == PLATFORM_NVIDIA)
    api->cuCtxGetCurrent(&context);
  else
    api->current_device(&device);
  return (uintptr_t)context + (uintptr_t)(device + 1);
}

// Gives a thread that has no context the first device's, as HIP and CUDA's runtime do.
uintptr_t runtime_context_or_first(const runtime *api, kiln_error **error);
void runtime_set_context(const runtime *api, uintptr_t context);
bool runtime_use_device(const runtime *api, int index, kiln_error **error);
bool runtime_copy(const runtime *api, void *to, const void *from, size_t size, kiln_error **error);
