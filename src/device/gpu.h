// One device, and the limits that launches are checked against.
#pragma once

#include "device/runtime.h"

enum { DIMENSIONS = 3 };

typedef struct gpu {
  kiln_device about;
  const runtime *api;
  uintptr_t context;
  target target;
  uint32_t max_threads, max_block[DIMENSIONS], max_grid[DIMENSIONS];
  bool cooperative;
  char name[256];
  struct gpu *next;
} gpu;

// Describes the thread's current device, whose context is given.
bool gpu_describe(gpu *device, const runtime *api, uintptr_t context, kiln_error **error);
// Asking for a module's function while another device is current kills the process.
bool gpu_check_current(const gpu *device, kiln_error **error);
