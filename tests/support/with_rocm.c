// For the suites that are skipped without ROCm.
#include "support/compiling.h"

const char *hiprtc_path;

const char *prepare_suite(void) {
  hiprtc_path = find_hiprtc(NULL);
  const char *asked = getenv("KILN_ROCM");
  require(hiprtc_path || !asked || !*asked, "the toolchain in KILN_ROCM does not load");
  release_at_exit();
  return hiprtc_path ? NULL : "no toolchain; 'kiln doctor' says what to install";
}
