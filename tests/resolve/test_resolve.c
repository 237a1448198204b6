#include "support/units.h"

static void write_manifest(void) {
  write_file("src/gemm.hip", "text");
  write_file("kernels.yaml", "kernels:\n"
                             "  gemm:\n"
                             "    source: src/gemm.hip\n"
                             "    entry: gemm<{T}, {TILE}>\n"
                             "    targets: [gfx90a, gfx1030]\n"
                             "    include: [from-manifest]\n"
                             "    options: [-O1]\n"
                             "    wave: 64\n"
                             "    params: {T: [float, double]}\n"
                             "    tune: {TILE: [32, 64], UNROLL: [1, 2]}\n"
                             "    require: [TILE * UNROLL <= 64]\n"
                             "  lost: {source: lost.hip}\n");
}

START_TEST(template_arguments_are_not_macros) {
  write_manifest();
  const job *made = RESOLVED(.kernel = "gemm", .params = KILN_LIST("TILE=16"));
  ck_assert_str_eq(made->source.text.data, "text");
  ck_assert_str_eq(joined(made->params.items), "T=float TILE=16 UNROLL=1");
  ck_assert_str_eq(joined(made->instances.items), "gemm<float, 16>");
  ck_assert_str_eq(joined(made->macros.items), "UNROLL=1");
}
END_TEST

START_TEST(a_later_source_of_options_wins) {
  write_manifest();
  write_file("rules.yaml",
             "gfx10*: {options: [-O0], cu_mode: true, wave: 32}\ngfx9*: {options: [-Os]}\n");
  const job *made = RESOLVED(.kernel = "gemm", .target = "gfx1030");
  ck_assert_str_eq(joined(made->options.items), "-I/.kiln/1 -mwavefrontsize64 -mcumode -O0 -O1");
  made = RESOLVED(.kernel = "gemm", .target = "gfx1030", .include = KILN_LIST("from-request"),
                  .options = KILN_LIST("-O2", "-mno-wavefrontsize64"), .cu_mode = KILN_CU_MODE_OFF);
  ck_assert_str_eq(joined(made->options.items), "-I/.kiln/1 -I/.kiln/2 -mno-cumode -O0 -O1 -O2");
  ck_assert_str_eq(made->roots.items[1].shown, "from-request");
  ck_assert_uint_eq(made->wave, 32);
}
END_TEST

START_TEST(the_built_in_rules_apply) {
  ck_assert_uint_eq(RESOLVED(.target = "gfx90a")->wave, 64);
  ck_assert_uint_eq(RESOLVED(.target = "gfx1100")->wave, 32);
  ck_assert_str_eq(joined(RESOLVED(.target = "gfx11-generic")->options.items),
                   "-mcode-object-version=6");
}
END_TEST

START_TEST(the_name_gives_the_language) {
  ck_assert_int_eq(RESOLVED(.name = "a.CL")->language, KILN_LANGUAGE_OPENCL);
  ck_assert_int_eq(RESOLVED(.name = "a.cl")->compiler, KILN_COMPILER_COMGR);
  ck_assert_int_eq(RESOLVED(.name = "a.cl.cpp")->language, KILN_LANGUAGE_HIP);
  ck_assert_str_eq(joined(RESOLVED(.name = "a.s", .params = KILN_LIST("N=0x10 * 2"))->macros.items),
                   "N=32");
}
END_TEST

START_TEST(bad_requests_are_refused_with_the_cause) {
  write_manifest();
  const struct {
    const kiln_request *request;
    const char *cause;
  } cases[] = {
      {KILN_REQUEST(.file = "a", .text = "b"), "exactly one of"},
      {KILN_REQUEST(.file = "nowhere.hip"), "cannot read nowhere.hip"},
      {KILN_REQUEST(.file = "src"), "Is a directory"},
      {KILN_REQUEST(.kernel = "lost"), "kernels.yaml:12: cannot read"},
      {KILN_REQUEST(.kernel = "gem"), "did you mean 'gemm'"},
      {KILN_REQUEST(.kernel = "gemm", .target = "gfx908"), "gfx908 is not among the targets"},
      {KILN_REQUEST(.kernel = "gemm", .params = KILN_LIST("TIEL=1")), "did you mean 'TILE'"},
      {KILN_REQUEST(.kernel = "gemm", .params = KILN_LIST("TILE=128")),
       "kernels.yaml:11: kernel 'gemm' requires"},
      {KILN_REQUEST(.wave = 32), "gfx90a has only wave64"},
      {KILN_REQUEST(.wave = 16), "32 or 64"},
      {KILN_REQUEST(.timeout_seconds = -1), "negative"},
      {KILN_REQUEST(.params = KILN_LIST("=1")), "not an identifier"},
      {KILN_REQUEST(.params = KILN_LIST("A=1\n#error")), "line break"},
      {KILN_REQUEST(.params = KILN_LIST("A=1 \\ ")), "backslash"},
      {KILN_REQUEST(.params = KILN_LIST("A=/**/ 1 /*")), "opens a comment"},
      {KILN_REQUEST(.name = "a.s", .params = KILN_LIST("T=float")), "must be an integer"},
      {KILN_REQUEST(.name = "a.cl", .compiler = KILN_COMPILER_HIPRTC), "HIPRTC compiles only HIP"},
      {KILN_REQUEST(.name = "a\".hip"), "holds a quote"},
      {KILN_REQUEST(.headers = KILN_HEADERS({"../a.h", ""})), "outside its folder"},
      {KILN_REQUEST(.headers = KILN_HEADERS({"/a.h", ""})), "outside its folder"},
      {KILN_REQUEST(.entries = KILN_LIST("k<int{N}, {T}>")), "no parameter 'T'"},
      {KILN_REQUEST(.options = KILN_LIST("-mllvm -x")), "one argument each"},
      {KILN_REQUEST(.options = KILN_LIST("-o", "x.co")), "-o does not go with"},
      {KILN_REQUEST(.entries = KILN_LIST("k<\n>")), "line break"},
      {KILN_REQUEST(.options = KILN_LIST("--offload-arch=gfx9999")), "give the target to kiln"},
      {KILN_REQUEST(.options = KILN_LIST("-mllvm")), "-mllvm needs an argument"}};
  for (int i = 0; i < LENGTH(cases); i++) {
    kiln_error *error = nullptr;
    ck_assert_msg(!try_resolving(cases[i].request, &error), "accepted: %s", cases[i].cause);
    assert_error(&error, KILN_ERROR_INPUT, cases[i].cause);
  }
}
END_TEST

void tests(TCase *all) {
  ADD(template_arguments_are_not_macros);
  ADD(a_later_source_of_options_wins);
  ADD(the_built_in_rules_apply);
  ADD(the_name_gives_the_language);
  ADD(bad_requests_are_refused_with_the_cause);
}
