// What a hiprtcProgram points to.
#pragma once

#include "base/text.h"
#include "hiprtc/client.h"

#include <pthread.h>

typedef struct program {
  arena memory;
  pthread_mutex_t lock;
  const vendor *hiprtc; // may be NULL
  const char *source, *name;
  VECTOR(kiln_header) headers;
  strings expressions;

  // Its first compile, once `result.log` is set.
  answer result;
  strings options;
  size_t expressions_compiled;

  void *real; // HIPRTC's own program, which takes all calls once it is there
} program;

// Returns a hiprtcResult.
int program_compile(program *self, strings options);
// NULL if there is none.
const char *program_lowered_name(program *self, const char *expression);
