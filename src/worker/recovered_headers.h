// HIP's headers for a toolchain that was installed without them, as conda-forge's is.
//
// HIPRTC's built-in header of ROCm 6 is made of those headers: a preprocessed part, and then whole
// files, each under its licence. They are cut apart again here.
#pragma once

#include "base/error.h"

// Whether the toolchain's built-in header has that layout.
bool recovered_headers_exist(void);
// Writes FOLDER/hip/*.h. Under HIPRTC, which has read their content already, they are empty.
bool recovered_headers_write(const char *folder, kiln_error **error);
