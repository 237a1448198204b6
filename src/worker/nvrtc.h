// HIP on NVIDIA: NVRTC fills HIPRTC's table, and this adds what differs around it.
#pragma once

#include "model/entry.h"
#include "worker/unit.h"

// What HIP has and CUDA spells otherwise. It goes before the parameters.
extern const char nvrtc_hip_names[];

// Also fills the entry's kernels, calls and instance_symbols.
bool nvrtc_compile(const unit *source, output *out, entry *made);
// NVRTC reads the clock in every compile, so only the text shows whether it was used.
bool nvrtc_may_use_clock(bytes text);
