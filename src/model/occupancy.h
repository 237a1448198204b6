// How many waves of a kernel fit on one SIMD of an AMD GPU. The tests compare this with what LLVM
// reports; COMgr's metadata for a target has no figures for wave32 or for the larger register
// files.
#pragma once

#include "model/target.h"

kiln_occupancy occupancy_of(const target *gpu, const kiln_metadata *kernel, unsigned block_threads,
                            bool cu_mode);
