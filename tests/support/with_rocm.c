// For the suites that are skipped without ROCm.
#include "support/compiling.h"

const char *hiprtc_path;

[[gnu::weak]] const char *what_else_is_missing(void) { return nullptr; }

const char *missing_header_of(const char *file) {
  kiln_error *error = nullptr;
  kiln *k = kiln_open(nullptr, &error);
  kiln_code_free(
      kiln_compile(k,
                   KILN_REQUEST(.file = file, .target = "gfx90a", .dialect = KILN_DIALECT_STANDARD,
                                .options = KILN_LIST("-O0")),
                   &error));
  const char *text = format("%s", kiln_error_text(error));
  kiln_error_clear(&error);
  kiln_close(k);
  // Where everything has been installed, a header that is not found is a fault.
  return strstr(text, "not installed") && !getenv("KILN_TEST_EVERYTHING") ? text : nullptr;
}

const char *prepare_suite(void) {
  hiprtc_path = find_hiprtc(nullptr);
  const char *asked = getenv("KILN_ROCM");
  require(hiprtc_path || !asked || !*asked, "the toolchain in KILN_ROCM does not load");
  release_at_exit();
  return hiprtc_path ? what_else_is_missing() : "no toolchain; 'kiln doctor' says what to install";
}
