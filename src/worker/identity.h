// A toolchain is the content of its libraries: hiprtcVersion is 9.0 in every ROCm, and builds of
// one version differ.
#pragma once

#include "model/toolchain.h"

// Starts on it in another thread.
void identity_prepare(const toolchain *tools);
bool identity_of(const toolchain *tools, digest *identity, kiln_error **error);
