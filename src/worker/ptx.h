// A cubin's own metadata is undocumented, so NVIDIA's kernels are described from their PTX and from
// what ptxas says of them.
#pragma once

#include "model/entry.h"

// Fills the entry's kernels and calls. An argument that may be a pointer has the kind "unknown".
void ptx_read_kernels(arena *memory, const char *ptx, const char *log, entry *made);
