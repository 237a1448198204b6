// What kiln uses of LLVM's C interface, which is the same from LLVM 15 to 21. It is there only
// where COMgr links LLVM as a shared library.
#pragma once

#include <stddef.h>

// X(result, name after "LLVM", parameters...)
#define LLVM_FUNCTIONS(X)                                                                          \
  X(void *, ContextCreate, void)                                                                   \
  X(void, ContextDispose, void *)                                                                  \
  X(void *, CreateMemoryBufferWithMemoryRange, const char *, size_t, const char *, int)            \
  X(const char *, GetBufferStart, void *)                                                          \
  X(size_t, GetBufferSize, void *)                                                                 \
  X(void, DisposeMemoryBuffer, void *)                                                             \
  X(int, GetBitcodeModuleInContext2, void *, void *, void **)                                      \
  X(void *, WriteBitcodeToMemoryBuffer, void *)                                                    \
  X(void *, GetFirstFunction, void *)                                                              \
  X(void *, GetNextFunction, void *)                                                               \
  X(void, DeleteFunction, void *)                                                                  \
  X(const char *, GetValueName2, void *, size_t *)                                                 \
  X(void *, GetFirstUse, void *)                                                                   \
  X(void *, GetFirstBasicBlock, void *)                                                            \
  X(int, IsDeclaration, void *)                                                                    \
  X(void *, CreateFunctionPassManagerForModule, void *)                                            \
  X(int, RunFunctionPassManager, void *, void *)                                                   \
  X(void, DisposePassManager, void *)
