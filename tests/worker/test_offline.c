// The standard dialect means what a source means to the distribution's hipcc.
#include "support/compiling.h"

#include <unistd.h>

#define HIPCC "/usr/bin/hipcc"

const char *what_else_is_missing(void) {
  return access(HIPCC, X_OK) != 0 ? "no hipcc" : missing_header_of(INPUT("std_headers.hip"));
}

START_TEST(types_overloads_and_symbols_are_hipccs) {
  const outcome built =
      RUN(HIPCC, "-std=c++17", "--offload-arch=gfx90a", "--cuda-device-only",
          "--no-gpu-bundle-output", "-c", INPUT("meaning.hip"), "-o", "offline.co");
  ck_assert_msg(built.status == 0, "%.1500s", built.err);
  const section names = find_section(read_file("offline.co", nullptr), ".dynstr");
  const kiln_code *code = COMPILED(.file = INPUT("meaning.hip"));
  ck_assert_uint_eq(code->kernel_count, 5);
  for (size_t i = 0; i < code->kernel_count; i++) {
    const char *descriptor = format("%s.kd", code->kernels[i]->symbol);
    ck_assert_msg(memmem(names.data, names.size, descriptor, strlen(descriptor) + 1),
                  "hipcc has no %s", descriptor);
  }
}
END_TEST

void tests(TCase *all) { ADD(types_overloads_and_symbols_are_hipccs); }
