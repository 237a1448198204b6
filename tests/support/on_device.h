// For the suites that need a GPU, and are skipped without one.
#pragma once

#include "support/launching.h"

void copy(void *to, const void *from, size_t size);
void *on_device(const void *host, size_t size);

// Random numbers, the same on both sides. Some lie past `count`, to catch writes out of bounds.
typedef struct array {
  int count;
  float *host, *device;
} array;
enum { MARGIN = 64 };

array random_array(int count);
// The host's side holds what is expected.
void assert_matches(array both, float tolerance);
