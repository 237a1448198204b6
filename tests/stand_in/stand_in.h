// A stand-in for the HIP runtime, built as libamdhip64.so.6. It runs no kernel. It aborts wherever
// a real runtime would crash, hang or go wrong silently, and records each launch.
//
// STAND_IN_DEVICES lists its devices' targets with commas between.
#pragma once

#include <stddef.h>

#define STAND_IN_API [[gnu::visibility("default")]]

enum {
  STAND_IN_UNITS = 4,
  STAND_IN_OCCUPANCY = 2,
  STAND_IN_SHARED = 65536,
  STAND_IN_ARGUMENT_BYTES = 4096
};

// For tuning, it models a kernel `modelled(float *data, int n)`, which adds 1 to each element. The
// grid's height is its time in milliseconds, and its depth one of these.
enum {
  STAND_IN_RIGHT = 1,
  STAND_IN_WRONG,
  STAND_IN_FAULTS,
  STAND_IN_ABORTS,
  STAND_IN_HANGS,
  STAND_IN_OVERRUNS
};

typedef struct stand_in_launch {
  char symbol[256];
  int device;
  unsigned grid[3], block[3], shared_bytes;
  void *stream;
  int cooperative;
  // Laid out by the stand-in's own reading of the code object.
  unsigned char arguments[STAND_IN_ARGUMENT_BYTES];
} stand_in_launch;

// The calling thread's last.
STAND_IN_API const stand_in_launch *stand_in_last_launch(void);
STAND_IN_API long stand_in_launches(void);
STAND_IN_API long stand_in_modules(void);
STAND_IN_API long stand_in_allocations(void);
