#include "support/compiling.h"

START_TEST(a_sweep_shares_one_prelude_across_processes) {
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1000"));
  reopen(nullptr);
  ck_assert(
      code_has_constant(COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1001")), 1001));
  ck_assert(code_has_constant(COMPILED(.text = STORE_VALUE, .include = KILN_LIST("."),
                                       .options = KILN_LIST("-DVALUE=1002")),
                              1002));
  COMPILED(.file = INPUT("short_names.hip"), .params = KILN_LIST("T=float", "width=8"));
  ck_assert_uint_eq(stats().compiles_with_prelude, 3);
  ck_assert_uint_eq(stats().preludes, 1);
}
END_TEST

START_TEST(each_wave_size_has_its_own) {
  for (int round = 0; round < 2; round++) {
    reopen(nullptr);
    for (unsigned wave = 32; wave <= 64; wave += 32) {
      const kiln_code *code =
          COMPILED(.file = INPUT("wave.hip"), .target = "gfx1030", .wave = wave,
                   .params = KILN_LIST(format("WAVE=%u", wave), format("ROUND=%d", round)));
      ck_assert_uint_eq(code->kernels[0]->wave_size, wave);
    }
  }
  ck_assert_uint_eq(stats().compiles_with_prelude, 2);
  ck_assert_uint_eq(stats().preludes, 2);
}
END_TEST

START_TEST(a_parameter_wins_over_the_headers_own_macro) {
  for (int round = 0; round < 2; round++) {
    reopen(nullptr);
    const kiln_code *code =
        COMPILED(.text = STORE_VALUE,
                 .params = KILN_LIST("VALUE=MASK1", format("MASK1=%d", 1000 + round)));
    ck_assert(code_has_constant(code, 1000 + (uint32_t)round));
    ck_assert_str_eq(code->log, "");
    ck_assert_uint_eq(stats().compiles_with_prelude, (unsigned)round);
  }
}
END_TEST

START_TEST(it_leaves_no_trace_in_the_log) {
  const char *logs[2];
  for (unsigned round = 0; round < 2; round++) {
    reopen(nullptr);
    logs[round] =
        COMPILED(.text = "#define __shared__ 1\n", .params = KILN_LIST(format("ROUND=%u", round)))
            ->log;
    ck_assert_uint_eq(stats().compiles_with_prelude, round);
  }
  assert_contains(logs[0], "previous definition is here");
  ck_assert_str_eq(logs[1], logs[0]);
}
END_TEST

START_TEST(a_damaged_prelude_is_replaced) {
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1000"));
  reopen(nullptr);
  query_cache("UPDATE blobs SET data = zeroblob(size) WHERE id IN (SELECT blob FROM preludes)");
  for (unsigned round = 0; round < 2; round++) {
    reopen(nullptr);
    ck_assert(code_has_constant(
        COMPILED(.text = STORE_VALUE, .params = KILN_LIST(format("VALUE=%u", 1001 + round))),
        1001 + round));
    ck_assert_uint_eq(stats().compiles_with_prelude, round);
  }
}
END_TEST

static const struct {
  kiln_dialect dialect;
  const char *text;
} unnamed_calls[] = {
    {KILN_DIALECT_HIPRTC,
     "__global__ void k(int **p) { __builtin_free(p[0]); p[1] = (int *)__builtin_malloc(4); }"},
    {KILN_DIALECT_HIPRTC,
     "struct a { __device__ virtual int f() = 0; };\n"
     "struct b : a { __device__ int f() override { return 1; } };\n"
     "__device__ b one;\n__global__ void k(a **p) { *p = &one; printf(\"%d\", p[1]->f()); }"},
    {KILN_DIALECT_STANDARD, "__global__ void k(_Complex float *a, _Complex double *b) {\n"
                            "  a[0] = a[1] * a[2] / a[3];\n  b[0] = b[1] * b[2] / b[3];\n}"}};

START_TEST(functions_that_the_source_never_names_are_the_same_with_it) {
  const kiln_code *codes[2];
  for (unsigned round = 0; round < 2; round++) {
    reopen(nullptr);
    codes[round] = COMPILED(.text = unnamed_calls[_i].text, .dialect = unnamed_calls[_i].dialect,
                            .params = KILN_LIST(format("ROUND=%u", round)));
    ck_assert_uint_eq(stats().compiles_with_prelude, round);
  }
  assert_same_machine_code(codes[0]->data, codes[1]->data, unnamed_calls[_i].text);
}
END_TEST

// The header defines the first itself unless it is given, and has the second in a comment.
START_TEST(common_macros_do_not_rule_it_out) {
  for (unsigned round = 0; round < 2; round++) {
    reopen(nullptr);
    const kiln_code *code =
        COMPILED(.text = "#define VALUE (OTHER + __HIP_PLATFORM_AMD__)\n" STORE_VALUE,
                 .options =
                     KILN_LIST("-D__HIP_PLATFORM_AMD__=1", format("-DOTHER=%u", 1000 + round)));
    ck_assert(code_has_constant(code, 1001 + round));
    ck_assert_uint_eq(stats().compiles_with_prelude, round);
  }
}
END_TEST

START_TEST(deferred_diagnostics_are_still_given) {
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"));
  reopen(nullptr);
  assert_contains(REFUSED(KILN_ERROR_COMPILE,
                          .text = "int host();\n"
                                  "inline __host__ __device__ int both() { return host(); }\n"
                                  "__global__ void k(int *p) { *p = both(); }"),
                  "reference to __host__ function 'host'");
}
END_TEST

START_TEST(the_very_first_compile_starts_none_and_has_the_usual_key) {
  reopen(KILN_OPTIONS(.cache_dir = "new"));
  const kiln_code *first = COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"));
  reopen(KILN_OPTIONS(.cache_dir = "new"));
  ck_assert_uint_eq(stats().preludes, 0);
  ck_assert_int_eq(COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"))->origin,
                   KILN_ORIGIN_DISK);
  reopen(nullptr);
  ck_assert_str_eq(COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"))->entry->key,
                   first->entry->key);
}
END_TEST

void tests(TCase *all) {
  tcase_add_checked_fixture(all, identify_toolchain, nullptr);
  ADD(the_very_first_compile_starts_none_and_has_the_usual_key);
  ADD_FOR_EACH(functions_that_the_source_never_names_are_the_same_with_it, unnamed_calls);
  ADD(common_macros_do_not_rule_it_out);
  ADD(deferred_diagnostics_are_still_given);
  ADD(a_sweep_shares_one_prelude_across_processes);
  ADD(each_wave_size_has_its_own);
  ADD(a_parameter_wins_over_the_headers_own_macro);
  ADD(it_leaves_no_trace_in_the_log);
  ADD(a_damaged_prelude_is_replaced);
}
