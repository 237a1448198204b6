// Slow code does not pass silently.
#include "support/compiling.h"

#define CROWDED                                                                                    \
  .file = INPUT("spills.hip"), .target = "gfx1030", .params = KILN_LIST("COUNT=64", "LIMIT=24")

START_TEST(a_request_can_expect_each_measure) {
  const kiln_metadata *kernel = COMPILED(CROWDED)->entries[0];
  const struct {
    const char *name;
    unsigned value;
  } measures[] = {{"spills", kernel->spills},
                  {"scratch", kernel->scratch},
                  {"vgprs", kernel->vgprs},
                  {"SGPRs", kernel->sgprs}};
  for (int i = 0; i < LENGTH(measures); i++) {
    const unsigned value = measures[i].value;
    COMPILED(CROWDED,
             .expect = KILN_LIST(format("%s=%u", measures[i].name, value), "wave=32", "calls=0"));
    assert_contains(REFUSED(KILN_ERROR_COMPILE, CROWDED,
                            .expect = KILN_LIST(format("%s=%u", measures[i].name, value - 1))),
                    format("%u, but at most %u", value, value - 1));
  }
  assert_contains(REFUSED(KILN_ERROR_COMPILE, CROWDED, .expect = KILN_LIST("wave=64")),
                  "wave32, but wave64 is expected");
  ck_assert_uint_eq(stats().compiles, 1);
  EACH_TEXT(bad, "spills", "spills=", "spills=-1", "spils=0", "wave=48")
    assert_contains(REFUSED(KILN_ERROR_INPUT, CROWDED, .expect = KILN_LIST(*bad)), "expect");
}
END_TEST

START_TEST(a_wave_size_that_fails_to_apply_is_an_error) {
  assert_contains(
      REFUSED(KILN_ERROR_COMPILE, .text = "kernel void k() {}", .name = "k.cl", .target = "gfx1030",
              .wave = 32,
              .options = KILN_LIST("-Xclang", "-target-feature", "-Xclang", "+wavefrontsize64")),
      "came out as wave64");
}
END_TEST

START_TEST(recursion_fails_any_bound_on_scratch) {
  const char *const text = "__device__ int f(int n) { return n < 2 ? n : f(n - 1) * f(n - 2); "
                           "}\n__global__ void k(int *o) { *o = f(*o); }";
  const kiln_metadata *kernel = COMPILED(.text = text)->kernels[0];
  // LLVM 15 sets aside a fixed stack instead.
  ck_assert(kernel->dynamic_stack || kernel->scratch > 4096);
  reopen(nullptr);
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = text, .expect = KILN_LIST("scratch=4096")),
                  "scratch");
  ck_assert(
      !COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE"))->kernels[0]->dynamic_stack);
}
END_TEST

START_TEST(a_setting_and_an_option_may_not_disagree) {
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .target = "gfx1030", .wave = 32,
                          .options = KILN_LIST("-mwavefrontsize64")),
                  "wave is 32");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .cu_mode = KILN_CU_MODE_OFF,
                          .options = KILN_LIST("-mcumode")),
                  "cu_mode");
}
END_TEST

static const char *const targets[] = {"gfx803",  "gfx906",  "gfx908",  "gfx90a",
                                      "gfx942",  "gfx950",  "gfx1010", "gfx1030",
                                      "gfx1100", "gfx1102", "gfx1151", "gfx1201"};

static const char claims[] =
    "#define CLAIM(V, S, LDS) kernel __attribute__((reqd_work_group_size(256, 1, 1))) \\\n"
    "  void k##V##S##LDS(global int *out) { local volatile int held[LDS]; held[*out] = 1; \\\n"
    "  __asm volatile(\"\" ::: #V, #S); }\n"
    "CLAIM(v8, s8, 1) CLAIM(v40, s8, 1) CLAIM(v70, s8, 1) CLAIM(v100, s8, 1) CLAIM(v130, s8, 1)\n"
    "CLAIM(v250, s8, 1) CLAIM(v8, s80, 1) CLAIM(v8, s95, 1) CLAIM(v8, s8, 5000) CLAIM(v8, s8, "
    "16000)\n";

START_TEST(occupancy_is_what_llvm_reports) {
  const kiln_setup *setup = kiln_get_setup(handle(), nullptr);
  const char *known = format("%s ", joined(setup->processors));
  // LLVM 15 counts blocks where it means waves, and has the register file of RDNA wrong.
  const bool trusted = *setup->hip_version != '5';
  kiln_setup_free(setup);
  for (int i = 0; i < LENGTH(targets); i++) {
    if (!strstr(known, format("%s ", targets[i]))) continue;
    const kiln_code *code = COMPILED(.text = claims, .name = "k.cl", .target = targets[i],
                                     .options = KILN_LIST("-Rpass-analysis=kernel-resource-usage"));
    for (size_t j = 0; j < code->kernel_count; j++) {
      const kiln_metadata *kernel = code->kernels[j];
      if (!trusted && (kernel->lds > 4 || kernel->wave_size == 32)) continue;
      const char *report = strstr(code->log, format("Name: %s ", kernel->name));
      ck_assert_msg(report, "%.500s", code->log);
      const unsigned theirs =
          (unsigned)strtoul(strstr(report, "SIMD]: ") + strlen("SIMD]: "), nullptr, 10);
      const unsigned ours = kiln_estimate_occupancy(code, kernel, 0).waves;
      ck_assert_msg(ours == theirs, "%s on %s: %u, not %u", kernel->name, targets[i], ours, theirs);
    }
  }
}
END_TEST

void tests(TCase *all) {
  ADD(a_request_can_expect_each_measure);
  ADD(a_wave_size_that_fails_to_apply_is_an_error);
  ADD(recursion_fails_any_bound_on_scratch);
  ADD(a_setting_and_an_option_may_not_disagree);
  ADD(occupancy_is_what_llvm_reports);
}
