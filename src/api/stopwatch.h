// Times launches by the device's clock.
#pragma once

#include "api/launch.h"

typedef struct stopwatch {
  const runtime *api;
  void *start, *end;
} stopwatch;

bool stopwatch_open(stopwatch *self, const runtime *api, kiln_error **error);
// Accepts a zeroed one.
void stopwatch_close(stopwatch *self);
// Launches on the default stream, waits, and returns the seconds.
double stopwatch_time(const stopwatch *self, const kiln_kernel *kernel,
                      const kiln_launch_options *how, const kiln_arg *args, kiln_error **error);
// Sorts them.
double median_of(double *seconds, size_t count);
