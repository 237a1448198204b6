// Most of a small OpenCL C compile goes on reading opencl.bc, which has 13,000 functions. The
// compiler is given a copy with only those whose names the sources use, in their order and
// unchanged.
#pragma once

#include "base/arena.h"

bool opencl_library_can_shrink(void);
// `text` is a preprocessed source, and has to last until the next call. Without one, the library
// stays whole.
void opencl_library_expect(bytes text);
// The file to open in place of `path`.
const char *opencl_library_for(const char *path);
