// A real library, unedited, from the distribution's package.
#include "support/compiling.h"

const char *what_else_is_missing(void) { return missing_header_of(INPUT("block_reduce.hip")); }

START_TEST(block_and_warp_algorithms_compile) {
  ck_assert_uint_gt(COMPILED(.file = INPUT("block_reduce.hip"))->entries[0]->lds, 0);
  reopen(nullptr);
  const kiln_code *code =
      COMPILED(.file = INPUT("rocprim.hip"), .entries = KILN_LIST("blocks", "warps"),
               .expect = KILN_LIST("calls=0", "spills=0"));
  ck_assert_uint_eq(code->entries[0]->max_block, 128);
  ck_assert_uint_eq(stats().compiles_with_prelude, 1);
  ck_assert_uint_eq(
      COMPILED(.file = INPUT("rocprim.hip"), .target = "gfx1030")->kernels[0]->wave_size, 32);
}
END_TEST

START_TEST(a_parameter_that_breaks_it_is_named) {
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .file = INPUT("block_reduce.hip"),
                          .params = KILN_LIST("T=float")),
                  "the parameter T is a macro");
}
END_TEST

void tests(TCase *all) {
  tcase_add_checked_fixture(all, identify_toolchain, nullptr);
  ADD(block_and_warp_algorithms_compile);
  ADD(a_parameter_that_breaks_it_is_named);
}
