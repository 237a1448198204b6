// One function for each parser of kiln's own. Each aborts on a fault that a sanitizer would miss.
// tools/fuzz gives them to libFuzzer; test_targets.c replays the findings and mutates the seeds.
#pragma once

#include "base/buffer.h"

typedef struct fuzz_target {
  const char *name;
  // `input` is followed by a NUL. Returns whether it was accepted.
  bool (*run)(bytes input);
  // Appends an input that is accepted.
  void (*seed)(buffer *out);
} fuzz_target;

enum { FUZZ_TARGET_COUNT = 5 };
extern const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT];
