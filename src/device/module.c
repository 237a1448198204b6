#include "device/module.h"

#include <sys/param.h>

// Makes a device current, and keeps what follows from breaking a stream capture under way.
typedef struct visit {
  const gpu *device;
  uintptr_t context;
  int capture_mode;
} visit;

static visit enter(const gpu *device) {
  const runtime *api = device->api;
  visit before = {device, runtime_context(api), api->CAPTURE_RELAXED};
  if (before.context != device->context) runtime_set_context(api, device->context);
  api->exchange_capture_mode(&before.capture_mode);
  return before;
}

static void leave(visit before) {
  before.device->api->exchange_capture_mode(&before.capture_mode);
  if (before.context != before.device->context)
    runtime_set_context(before.device->api, before.context);
}

void *module_load(const gpu *device, const void *code, kiln_error **error) {
  void *module = nullptr;
  const visit before = enter(device);
  const int status = device->api->load_module(&module, code);
  leave(before);
  return runtime_check(device->api, status, "load the code", error) ? module : nullptr;
}

void module_await_launches(const gpu *device) {
  const runtime *api = device->api;
  // CUDA's unloading waits by itself.
  if (api->platform == PLATFORM_NVIDIA || runtime_has_ended()) return;
  const visit before = enter(device);
  // hipFree waits for the device too, and unlike hipDeviceSynchronize does not end a stream
  // capture.
  void *byte = nullptr;
  if (api->allocate(&byte, 1) != 0 || api->deallocate(byte) != 0) api->synchronize();
  leave(before);
}

void module_unload(const gpu *device, void *module) {
  if (runtime_has_ended()) return;
  const visit before = enter(device);
  device->api->unload_module(module);
  leave(before);
}

// Registers can bound a block more tightly than the source does, and a function must ask for more
// than 48 kB of shared memory.
static bool prepare_on_nvidia(function *found, kiln_error **error) {
  const runtime *api = found->device->api;
  int threads = 0,
      status = api->cuFuncGetAttribute(&threads, CUDA_FUNCTION_MAX_THREADS, found->handle);
  found->max_threads = MIN(found->max_threads, (uint32_t)threads);
  if (!status)
    status = api->cuFuncSetAttribute(found->handle, CUDA_FUNCTION_MAX_DYNAMIC_SHARED,
                                     (int)found->max_dynamic_shared);
  return runtime_check(api, status, "prepare the kernel", error);
}

static wanted_arg wanted_from(const kiln_argument *arg) {
  return (wanted_arg){.name = arg->name,
                      .size = arg->size,
                      .is_pointer = text_equal(arg->kind, "global_buffer"),
                      .may_be_either = text_equal(arg->kind, "unknown")};
}

bool module_find_function(const gpu *device, void *module, const kiln_metadata *kernel,
                          arena *memory, function *found, kiln_error **error) {
  if (kernel->arg_count > ARGUMENT_LIMIT)
    return FAIL(error, KILN_ERROR_INPUT, "%s has more than %d arguments", kernel->name,
                ARGUMENT_LIMIT);
  if (kernel->lds > device->about.shared_bytes)
    return FAIL(error, KILN_ERROR_INPUT,
                "%s has %u bytes of shared memory, but the device allows %zu", kernel->name,
                kernel->lds, device->about.shared_bytes);
  *found = (function){.device = device,
                      .module = module,
                      .kernel = kernel,
                      .max_threads = MIN(kernel->max_block, device->max_threads),
                      .max_dynamic_shared = device->about.shared_bytes - kernel->lds};
  for (size_t i = 0; i < kernel->arg_count; i++)
    PUSH(memory, found->args, wanted_from(&kernel->args[i]));
  const visit before = enter(device);
  if (runtime_check(device->api, device->api->find_function(&found->handle, module, kernel->symbol),
                    "find the kernel in its module", error) &&
      device->api->platform == PLATFORM_NVIDIA)
    prepare_on_nvidia(found, error);
  leave(before);
  return arena_check(memory, error) && !*error;
}
