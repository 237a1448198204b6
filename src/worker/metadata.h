// Reads AMDGPU metadata through COMgr.
#pragma once

#include "model/entry.h"
#include "model/toolchain.h"

void metadata_read_processors(arena *memory, toolchain *tools);
// Fills the entry's kernels from its code.
void metadata_read_kernels(arena *memory, entry *made);
