// hiprtc.h of ROCm 5.2 to 6.4. A test checks it against each toolchain's own.
#pragma once

#include <stddef.h>

// X(result, name after "hiprtc", parameters...)
#define DROP_IN_FUNCTIONS(X)                                                                       \
  X(const char *, GetErrorString, int result)                                                      \
  X(int, Version, int *major, int *minor)                                                          \
  X(int, CreateProgram, void **handle, const char *source, const char *name, int header_count,     \
    const char **headers, const char **header_names)                                               \
  X(int, DestroyProgram, void **handle)                                                            \
  X(int, AddNameExpression, void *handle, const char *expression)                                  \
  X(int, CompileProgram, void *handle, int option_count, const char **options)                     \
  X(int, GetLoweredName, void *handle, const char *expression, const char **lowered)               \
  X(int, GetProgramLogSize, void *handle, size_t *size)                                            \
  X(int, GetProgramLog, void *handle, char *log)                                                   \
  X(int, GetCodeSize, void *handle, size_t *size)                                                  \
  X(int, GetCode, void *handle, char *code)

// From 5.3 on.
#define DROP_IN_LATER_FUNCTIONS(X)                                                                 \
  X(int, GetBitcodeSize, void *handle, size_t *size)                                               \
  X(int, GetBitcode, void *handle, char *bitcode)                                                  \
  X(int, LinkCreate, unsigned option_count, int *options, void **values, void **state)             \
  X(int, LinkAddFile, void *state, int type, const char *path, unsigned option_count,              \
    int *options, void **values)                                                                   \
  X(int, LinkAddData, void *state, int type, void *image, size_t size, const char *name,           \
    unsigned option_count, int *options, void **values)                                            \
  X(int, LinkComplete, void *state, void **code, size_t *size)                                     \
  X(int, LinkDestroy, void *state)

// X(name after "HIPRTC_", value)
#define DROP_IN_RESULTS(X)                                                                         \
  X(SUCCESS, 0)                                                                                    \
  X(ERROR_OUT_OF_MEMORY, 1)                                                                        \
  X(ERROR_INVALID_INPUT, 3)                                                                        \
  X(ERROR_INVALID_PROGRAM, 4)                                                                      \
  X(ERROR_COMPILATION, 6) X(ERROR_NAME_EXPRESSION_NOT_VALID, 10) X(ERROR_INTERNAL_ERROR, 11)
