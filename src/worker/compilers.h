// The ways from a unit to a code object. Each appends to the output and returns whether it
// compiled.
#pragma once

#include "worker/unit.h"

bool hiprtc_compile(const unit *source, output *out);
// Repeats what the toolchain's HIPRTC asks of COMgr.
bool comgr_compile_hip(const unit *source, output *out);
bool comgr_compile_standard(const unit *source, output *out);
// Adds the options that name OpenCL's own header to the unit. `may_shrink` is of its library.
bool comgr_compile_opencl(unit *source, bool may_shrink, output *out);
bool comgr_assemble(const unit *source, output *out);

// By the compiler that the job asks for. HIPRTC can compile only its own dialect.
static inline bool compile_hip(const unit *source, output *out) {
  if (source->standard) return comgr_compile_standard(source, out);
  return source->request->compiler == KILN_COMPILER_COMGR ? comgr_compile_hip(source, out)
                                                          : hiprtc_compile(source, out);
}
