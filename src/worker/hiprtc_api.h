// What kiln uses of HIPRTC. It is the same in every version.
#pragma once

#include <stddef.h>

// X(name without hiprtc, parameters...). All return a status, where 0 is success.
#define HIPRTC_FUNCTIONS(X)                                                                        \
  X(CreateProgram, void **, const char *, const char *, int, const char **, const char **)         \
  X(DestroyProgram, void **)                                                                       \
  X(CompileProgram, void *, int, const char *const *)                                              \
  X(GetProgramLogSize, void *, size_t *)                                                           \
  X(GetProgramLog, void *, char *)                                                                 \
  X(GetCodeSize, void *, size_t *)                                                                 \
  X(GetCode, void *, char *)
