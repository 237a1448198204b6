#include "device/gpu.h"

#include <stdalign.h>
#include <stdio.h>

static uint32_t attribute(const gpu *device, int which, kiln_error **error) {
  int value = 0;
  runtime_check(device->api, device->api->device_attribute(&value, which, device->about.index),
                "query the device", error);
  return (uint32_t)value;
}

static bool read_target(gpu *device, kiln_error **error) {
  // Twice the size, in case a later runtime writes more.
  alignas(max_align_t) char properties[2 * HIP_PROPERTIES_SIZE] = "";
  char *id = properties + HIP_PROPERTIES_TARGET_AT;
  if (device->api->platform == PLATFORM_NVIDIA)
    snprintf(id, TARGET_ID_SIZE, "sm_%u%u", attribute(device, CUDA_CAPABILITY_MAJOR, error),
             attribute(device, CUDA_CAPABILITY_MINOR, error));
  else
    runtime_check(device->api, device->api->hipGetDeviceProperties(properties, device->about.index),
                  "query the device", error);
  return !*error && target_parse(id, &device->target, error);
}

bool gpu_describe(gpu *device, const runtime *api, uintptr_t context, kiln_error **error) {
  *device = (gpu){
      .about = {.name = device->name, .target = device->target.id}, .api = api, .context = context};
  kiln_device *about = &device->about;
  if (!runtime_check(api, api->current_device(&about->index), "find the current device", error))
    return false;
  api->device_name(device->name, sizeof device->name - 1, about->index);
  about->compute_units = attribute(device, api->COMPUTE_UNITS, error);
  about->wave_size = attribute(device, api->WAVE_SIZE, error);
  about->shared_bytes = attribute(device, api->MAX_SHARED, error);
  device->max_threads = attribute(device, api->MAX_THREADS, error);
  device->cooperative = api->launch_cooperative && attribute(device, api->COOPERATIVE, error);
  for (int i = 0; i < DIMENSIONS; i++) {
    device->max_block[i] = attribute(device, api->MAX_BLOCK_X + i, error);
    // HIP reports CUDA's limits, but takes more. This much it refuses in every version.
    device->max_grid[i] =
        api->platform == PLATFORM_AMD ? INT32_MAX : attribute(device, api->MAX_GRID_X + i, error);
  }
  return read_target(device, error);
}

bool gpu_check_current(const gpu *device, kiln_error **error) {
  if (runtime_context_or_first(device->api, error) == device->context) return true;
  int current = -1;
  device->api->current_device(&current);
  return FAIL(error, KILN_ERROR_INPUT,
              "it is loaded on device %d, but %sdevice %d is current; call kiln_get there",
              device->about.index, current == device->about.index ? "another context of " : "",
              current);
}
