// What a manifest says of tuning a kernel, beside its `tune` parameters.
#pragma once

#include "resolve/launch_spec.h"

#define TUNE_SPEC_KEYS "sizes", "outputs", "tolerance"

typedef struct tune_spec {
  strings sizes;   // each as "NAME=VALUE,..."
  strings outputs; // the buffers to compare; empty for all that are not const
  double tolerance;
} tune_spec;

tune_spec tune_spec_read(document *in, members keys, const launch_spec *launch);
