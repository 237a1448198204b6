// The public calls on devices and their memory.
#include "api/handle.h"

static const runtime *usable_runtime(kiln *k, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  const runtime *api = gpus_runtime(k, &cause);
  error_move(error, cause);
  return api;
}

static const gpu *usable_device(kiln *k, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  const gpu *device = gpus_current(k, &cause);
  error_move(error, cause);
  return device;
}

int kiln_device_count(kiln *k, kiln_error **error) {
  const runtime *api = usable_runtime(k, error);
  return api ? api->device_count : 0;
}

const kiln_device *kiln_current_device(kiln *k, kiln_error **error) {
  const gpu *device = usable_device(k, error);
  return device ? &device->about : nullptr;
}

bool kiln_use_device(kiln *k, int index, kiln_error **error) {
  const runtime *api = usable_runtime(k, error);
  kiln_error *cause = nullptr;
  const bool used = api && runtime_use_device(api, index, &cause);
  error_move(error, cause);
  return used;
}

void *kiln_device_alloc(kiln *k, size_t size, kiln_error **error) {
  const gpu *device = usable_device(k, error);
  kiln_error *cause = nullptr;
  void *address = nullptr;
  // The two runtimes disagree on what no bytes give.
  if (device && !runtime_check(device->api, device->api->allocate(&address, size ? size : 1),
                               "allocate them", &cause))
    error_add_context(&cause, "%zu bytes", size);
  error_move(error, cause);
  return address;
}

bool kiln_device_copy(kiln *k, void *to, const void *from, size_t size, kiln_error **error) {
  const gpu *device = usable_device(k, error);
  kiln_error *cause = nullptr;
  const bool copied = device && runtime_copy(device->api, to, from, size, &cause);
  error_move(error, cause);
  return copied;
}

void kiln_device_free(kiln *k, void *address) {
  const gpu *device = address && !runtime_has_ended() ? usable_device(k, nullptr) : nullptr;
  if (device) device->api->deallocate(address);
}
