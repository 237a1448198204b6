// For the tests that launch, on the stand-in runtime or on a device.
#pragma once

#include "support/compiling.h"

kiln_kernel *got(const kiln_request *request);
#define GOT(...) got(KILN_REQUEST(__VA_ARGS__))
void launch(const kiln_kernel *kernel, const kiln_launch_options *how, const kiln_arg *args);
// Returns the error's text.
const char *launch_refused(const kiln_kernel *kernel, const kiln_launch_options *how,
                           const kiln_arg *args);

// Its members lie at 0, 8 and 16.
typedef struct padded {
  char small;
  double wide;
  short last;
} padded;

#define PADDED_SOURCE                                                                              \
  "struct padded { char small; double wide; short last; };\n"                                      \
  "extern \"C\" __global__ void k(char a, padded b, short c, double *out, long long d, bool e) "   \
  "{\n"                                                                                            \
  "  *out = a + b.small + b.wide + b.last + c + d + e;\n}\n"
