// The standard dialect, and how auto chooses.
#include "support/compiling.h"

#define WITH_CSTDINT "#include <cstdint>\n" STORE_VALUE

const char *what_else_is_missing(void) { return missing_header_of(INPUT("std_headers.hip")); }

static bool is_hip_5(void) { return strstr(hiprtc_path, ".so.5") != nullptr; }

START_TEST(ordinary_sources_compile_as_they_are) {
  const kiln_code *code = COMPILED(.file = INPUT("std_headers.hip"));
  ck_assert_int_eq(code->dialect, KILN_DIALECT_STANDARD);
  ck_assert_str_eq(code->log, "");
  ck_assert_uint_eq(code->calls, 0);
  reopen(nullptr);
  ck_assert_str_eq(COMPILED(.file = INPUT("half.hip"))->entries[0]->name, "widen");
  COMPILED(.file = INPUT("short_names.hip"), .params = KILN_LIST("T=float", "width=8"),
           .dialect = KILN_DIALECT_STANDARD);
  EACH_TEXT(text, "__global__ void k(uint8_t *out) { *out = 1; }",
            "template <auto N> __global__ void t() {}\ntemplate __global__ void t<1>();",
            "#include <type_traits>\n__global__ void k() {}",
            "#include <math.h>\n#include <array>\n__global__ void k() {}",
            "__global__ void k(float *x) { *x = std::sqrt(std::max(*x, 1.f)); }")
    ck_assert_msg(COMPILED(.text = *text)->dialect == KILN_DIALECT_STANDARD, "%s", *text);
}
END_TEST

START_TEST(hips_own_headers_are_the_toolchains) {
  const kiln_setup *setup = kiln_get_setup(handle(), nullptr);
  char *minor = nullptr;
  const uint32_t major = (uint32_t)strtoul(setup->hip_version, &minor, 10);
  const uint32_t version = 0x770000 + 100 * major + (uint32_t)strtoul(minor + 1, nullptr, 10);
  kiln_setup_free(setup);
  write_file("other/hip/hip_version.h",
             "#define HIP_VERSION_MAJOR 4\n#define HIP_VERSION_MINOR 1\n");
  write_file("other/hip/hip_fp16.h", "#error another ROCm's\n");
  write_file("other/mine.h", "");
  const kiln_request request =
      *KILN_REQUEST(.file = INPUT("hip_headers.hip"), .include = KILN_LIST("other"),
                    .dialect = _i ? KILN_DIALECT_STANDARD : KILN_DIALECT_AUTO);
  ck_assert(code_has_constant(compiled(&request), version));
  ck_assert_int_eq(compiled(&request)->origin, KILN_ORIGIN_MEMORY);
  // Without a version it is only a folder of the user's.
  remove("other/hip/hip_version.h");
  assert_contains(refused(KILN_ERROR_COMPILE, &request), "another ROCm's");
}
END_TEST

START_TEST(auto_changes_nothing_that_hiprtc_compiles) {
  // The last two read system headers that would end an attempt early, but do not clash.
  EACH_TEXT(lead, "", "#include <hip/hip_runtime.h>\n", "#include \"type_traits\"\n",
            ("#define int64_t other\n#include <bits/types.h>\n#include <bits/stdint-intn.h>\n"
             "#include <features.h>\n#include <errno.h>\n#undef int64_t\n")) {
    const char *text =
        format("%s__global__ void k(int64_t *out) { *out = min(*out, 5ll); }", *lead);
    kiln_request request =
        *KILN_REQUEST(.text = text, .headers = KILN_HEADERS({"type_traits", ""}));
    const kiln_code *chosen = compiled(&request);
    request.dialect = KILN_DIALECT_HIPRTC;
    ck_assert_msg(same_bytes(chosen, compiled(&request)), "%s", text);
    ck_assert_int_eq(chosen->dialect, KILN_DIALECT_HIPRTC);
    ck_assert_str_eq(chosen->entries[0]->symbol, "_Z1kPx");
  }
  ck_assert_str_eq(
      COMPILED(.text = "__global__ void k(int64_t *) {}", .dialect = KILN_DIALECT_STANDARD)
          ->entries[0]
          ->symbol,
      "_Z1kPl");
}
END_TEST

START_TEST(what_only_the_failed_attempt_read_counts) {
  write_file("k.hip",
             "#ifdef __HIPCC_RTC__\n#include \"rtc.h\"\n#endif\n__global__ void k(int64_t *) {}");
  write_file("rtc.h", "#include <cstdint>\n");
  ck_assert_int_eq(COMPILED(.file = "k.hip")->dialect, KILN_DIALECT_STANDARD);
  write_file("rtc.h", "\n");
  ck_assert_int_eq(COMPILED(.file = "k.hip")->dialect, KILN_DIALECT_HIPRTC);
}
END_TEST

START_TEST(the_prelude_changes_neither_code_nor_key) {
  write_file("inc/unrelated.h", "");
  kiln_request request = *KILN_REQUEST(.file = INPUT("meaning.hip"), .include = KILN_LIST("inc"),
                                       .params = KILN_LIST("T=float", "width=8"),
                                       .options = KILN_LIST("-DOF_THE_USER"));
  const kiln_code *plain = compiled(&request);
  ck_assert_uint_eq(stats().compiles_with_prelude, 0);
  reopen(nullptr);
  query_cache("DELETE FROM entries");
  const kiln_code *fast = compiled(&request);
  ck_assert(same_bytes(plain, fast));
  ck_assert_str_eq(plain->entry->key, fast->entry->key);
  ck_assert_str_eq(plain->log, fast->log);
  request.options = KILN_LIST("-DANOTHER=2");
  compiled(&request);
  ck_assert_uint_eq(stats().compiles_with_prelude, 2);
  ck_assert_ptr_null(memmem(fast->data, fast->size, "/usr/", 5));
}
END_TEST

static const kiln_code *with_shadow(const char *include, const kiln_header *headers, int round) {
  return COMPILED(.text = "#ifndef VALUE\n#define VALUE 0x1234500\n#endif\n" STORE_VALUE,
                  .headers = headers, .include = KILN_LIST(include),
                  .params = KILN_LIST(format("ROUND=%d", round)), .dialect = KILN_DIALECT_STANDARD);
}

START_TEST(a_prelude_is_not_used_once_its_headers_differ) {
  const char *shadow = "#include_next <assert.h>\n#undef VALUE\n#define VALUE 0x1234501\n";
  with_shadow("inc", nullptr, 0);
  reopen(KILN_OPTIONS(.workers = 1));
  ck_assert(code_has_constant(with_shadow("inc", nullptr, 1), 0x1234500));
  ck_assert(
      code_has_constant(with_shadow("inc", KILN_HEADERS({"assert.h", shadow}), 1), 0x1234501));
  write_file("inc/assert.h", shadow);
  ck_assert(code_has_constant(with_shadow("inc", nullptr, 1), 0x1234501));
  ck_assert_uint_eq(stats().compiles_with_prelude, 1);
  ck_assert(code_has_constant(with_shadow("inc", nullptr, 2), 0x1234501));
  ck_assert_uint_eq(stats().compiles_with_prelude, 2);
}
END_TEST

START_TEST(macros_reach_the_headers_that_test_them) {
  const char *text = "#include <cassert>\n__global__ void k(int n) { assert(n); }";
  ck_assert_uint_gt(COMPILED(.text = text, .dialect = KILN_DIALECT_STANDARD)->calls, 0);
  reopen(nullptr);
  ck_assert_uint_eq(
      COMPILED(.text = text, .params = KILN_LIST("NDEBUG"), .dialect = KILN_DIALECT_STANDARD)
          ->calls,
      0);
  // A raw option acts on every header, as it does offline.
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = text, .options = KILN_LIST("-Dwidth=8"),
                          .dialect = KILN_DIALECT_STANDARD),
                  "#define width 8");
}
END_TEST

START_TEST(the_wave_size_reaches_headers_and_device_libraries) {
  for (unsigned wave = 32; wave <= 64; wave *= 2)
    ck_assert_uint_eq(COMPILED(.file = INPUT("wave.hip"), .target = "gfx1030", .wave = wave,
                               .dialect = KILN_DIALECT_STANDARD,
                               .params = KILN_LIST(format("WAVE=%u", wave)))
                          ->entries[0]
                          ->wave_size,
                      wave);
  const kiln_code *lane =
      COMPILED(.text = "__global__ void k(float *out) { out[__ockl_lane_u32()] = sinf(*out); }",
               .dialect = KILN_DIALECT_STANDARD);
  char *listing = kiln_disassemble(handle(), lane, nullptr);
  assert_contains(listing, "v_mbcnt_hi");
  ck_assert_uint_eq(lane->calls, 0);
  free(listing);
}
END_TEST

START_TEST(a_failure_names_its_cause) {
  const char *typo = REFUSED(KILN_ERROR_COMPILE, .text = WITH_CSTDINT, .name = "mine.hip");
  assert_contains(typo, "mine.hip:2:");
  assert_lacks(typo, "redefinition");
  assert_lacks(typo, "kiln-");
  reopen(nullptr);
  // This one was written for HIPRTC, and clashes with the real library.
  assert_lacks(
      REFUSED(KILN_ERROR_COMPILE, .text = "typedef unsigned long long uint64_t;\n" STORE_VALUE),
      "redefinition");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = WITH_CSTDINT, .dialect = KILN_DIALECT_HIPRTC),
                  "need auto or standard");
  assert_contains(
      REFUSED(KILN_ERROR_COMPILE, .text = WITH_CSTDINT, .compiler = KILN_COMPILER_VERBATIM),
      "this HIPRTC fails in a system header");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = "#include <rocwmma/none.hpp>\n"),
                  "librocwmma-dev");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = "#include <hip/none.h>\n"),
                  is_hip_5() ? "libamdhip64-dev (hip-dev) of HIP 5"
                             : "libamdhip64-dev (hip-dev) of HIP 6");
  assert_contains(
      REFUSED(KILN_ERROR_COMPILE, .text = WITH_CSTDINT, .options = KILN_LIST("-nostdinc++")),
      "libstdc++");
  assert_lacks(REFUSED(KILN_ERROR_COMPILE, .text = "#include <mine.h>\n"), "not installed");
}
END_TEST

START_TEST(a_parameter_that_breaks_a_header_is_named) {
  write_file("lib/box.h",
             "template <class T> struct box { T value; };\nstatic_assert(N > 1, \"\");\n");
  kiln_request request =
      *KILN_REQUEST(.text = "#include <cstdint>\n#include <box.h>\n", .include = KILN_LIST("lib"),
                    .params = KILN_LIST("T=float", "N=2"));
  assert_contains(refused(KILN_ERROR_COMPILE, &request),
                  "the parameter T is a macro, and breaks the header box.h");
  request.params = KILN_LIST("N=1");
  assert_lacks(refused(KILN_ERROR_COMPILE, &request), "breaks the header");
}
END_TEST

START_TEST(a_source_can_set_the_switches_of_hips_header) {
  const char *const asserting =
      "#include <hip/hip_runtime.h>\n__global__ void k(int *o) { assert(*o != 0x1234567); }\n";
  write_file("inc/config.h", "#define NDEBUG\n");
  for (int again = 0; again < 3; again++) {
    kiln_request request = *KILN_REQUEST(.text = asserting, .include = KILN_LIST("inc"),
                                         .params = KILN_LIST(format("AGAIN=%d", again)),
                                         .dialect = KILN_DIALECT_STANDARD);
    ck_assert(code_has_constant(compiled(&request), 0x1234567));
    EACH_TEXT(start, "#define NDEBUG\n", "#include <config.h>\n") {
      request.text = format("%s%s", *start, asserting);
      ck_assert(!code_has_constant(compiled(&request), 0x1234567));
    }
  }
  COMPILED(.text = "#define NDEBUG\n__global__ void k(int *o) { *o = threadIdx.x; }",
           .dialect = KILN_DIALECT_STANDARD);
  if (!is_hip_5())
    COMPILED(.text = "#define HIP_ENABLE_WARP_SYNC_BUILTINS\n#include "
                     "<hip/hip_runtime.h>\n#include <cstdint>\n"
                     "__global__ void k(int *o) { *o = __shfl_sync(~0ull, *o, 1); }");
}
END_TEST

START_TEST(the_log_is_of_the_dialect_that_knows_the_names) {
  const char *text = REFUSED(
      KILN_ERROR_COMPILE,
      .text =
          "__device__ float missing();\n__global__ void k(float *o) { *o = missing() + FP_NAN; }");
  assert_contains(text, "in the standard dialect");
  assert_lacks(text, "undeclared");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = STORE_VALUE, .params = KILN_LIST("VALUE=##")),
                  "a parameter's value");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = WITH_CSTDINT,
                          .headers = KILN_HEADERS({"features.h", ""}),
                          .dialect = KILN_DIALECT_STANDARD),
                  "'features.h' hides");
}
END_TEST

START_TEST(debug_information_names_no_folder) {
  const kiln_code *code = COMPILED(.file = INPUT("meaning.hip"), .options = KILN_LIST("-g"));
  ck_assert_uint_gt(find_section(code->data, ".debug_line").size, 0);
  EACH_TEXT(folder, KILN_SOURCE_DIR, "kiln-worker", "comgr-", "/.kiln/builtin")
    ck_assert_msg(!memmem(code->data, code->size, *folder, strlen(*folder)), "%s", *folder);
}
END_TEST

void tests(TCase *all) {
  tcase_add_checked_fixture(all, identify_toolchain, nullptr);
  ADD(ordinary_sources_compile_as_they_are);
  tcase_add_loop_test(all, hips_own_headers_are_the_toolchains, 0, 2);
  ADD(auto_changes_nothing_that_hiprtc_compiles);
  ADD(what_only_the_failed_attempt_read_counts);
  ADD(the_prelude_changes_neither_code_nor_key);
  ADD(a_prelude_is_not_used_once_its_headers_differ);
  ADD(macros_reach_the_headers_that_test_them);
  ADD(the_wave_size_reaches_headers_and_device_libraries);
  ADD(a_failure_names_its_cause);
  ADD(a_source_can_set_the_switches_of_hips_header);
  ADD(the_log_is_of_the_dialect_that_knows_the_names);
  ADD(a_parameter_that_breaks_a_header_is_named);
  ADD(debug_information_names_no_folder);
}
