// What kiln uses of HIPRTC, which is the same in every version, and of NVRTC, which it copies.
#pragma once

#include <stddef.h>

// X(name after "hiprtc", name after "nvrtc", parameters...). All return a status; 0 is success.
#define HIPRTC_FUNCTIONS(X)                                                                        \
  X(CreateProgram, CreateProgram, void **, const char *, const char *, int, const char **,         \
    const char **)                                                                                 \
  X(DestroyProgram, DestroyProgram, void **)                                                       \
  X(AddNameExpression, AddNameExpression, void *, const char *)                                    \
  X(CompileProgram, CompileProgram, void *, int, const char *const *)                              \
  X(GetLoweredName, GetLoweredName, void *, const char *, const char **)                           \
  X(GetProgramLogSize, GetProgramLogSize, void *, size_t *)                                        \
  X(GetProgramLog, GetProgramLog, void *, char *)                                                  \
  X(GetCodeSize, GetCUBINSize, void *, size_t *)                                                   \
  X(GetCode, GetCUBIN, void *, char *)

// X(name after "hiprtc", parameters...), from ROCm 5.3 on.
#define HIPRTC_LATER_FUNCTIONS(X) X(GetBitcodeSize, void *, size_t *) X(GetBitcode, void *, char *)

// X(name after "nvrtc", parameters...), for what COMgr tells on AMD.
#define NVRTC_FUNCTIONS(X)                                                                         \
  X(Version, int *, int *)                                                                         \
  X(GetNumSupportedArchs, int *)                                                                   \
  X(GetSupportedArchs, int *)                                                                      \
  X(GetPTXSize, void *, size_t *)                                                                  \
  X(GetPTX, void *, char *)
