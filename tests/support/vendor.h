// Calls that an application makes to the runtime itself.
#pragma once

#include "support/basics.h"

// Sets the function pointer at `slot` from whichever runtime kiln has loaded.
void find_vendor_call(kiln *k, void *slot, const char *hip_name, const char *cuda_name);
