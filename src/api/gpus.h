// A handle's runtime and the devices that it has met. Both are loaded on first use and never
// change.
#pragma once

#include "device/gpu.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct gpus {
  pthread_mutex_t lock;
  arena memory;
  const runtime *_Atomic api;
  gpu *_Atomic known;
} gpus;

void gpus_init(gpus *all);
void gpus_free(gpus *all);
const runtime *gpus_runtime(kiln *k, kiln_error **error);
// The calling thread's.
const gpu *gpus_current(kiln *k, kiln_error **error);
