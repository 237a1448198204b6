// kiln's code equals raw HIPRTC's on every route: HIPRTC or COMgr, with or without the prelude.
#include "support/compiling.h"

static const char *raw_code(peer_job job) {
  peer raw = peer_start(hiprtc_path);
  job.output = "raw.co";
  peer_send(&raw, &job);
  peer_receive(&raw);
  peer_stop(&raw);
  return read_file("raw.co", nullptr);
}

static void assert_same_on_every_route(kiln_request request, const char *expected,
                                       bool with_prelude) {
  for (request.compiler = KILN_COMPILER_HIPRTC; request.compiler <= KILN_COMPILER_COMGR;
       request.compiler++) {
    reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
    const kiln_code *plain = compiled(&request);
    ck_assert_uint_eq(stats().compiles_with_prelude, 0);
    assert_same_machine_code(expected, plain->data, format("compiler %d", request.compiler));

    reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
    query_cache("DELETE FROM entries");
    const kiln_code *fast = compiled(&request);
    ck_assert_uint_eq(stats().compiles_with_prelude, with_prelude);
    ck_assert_msg(same_bytes(plain, fast), "the prelude changes the code of compiler %d",
                  request.compiler);
    ck_assert_str_eq(plain->entry->key, fast->entry->key);
    ck_assert_str_eq(plain->log, fast->log);
  }
}

static const struct {
  const char *target;
  unsigned wave;
  const char *raw_option;
} modes[] = {{"gfx90a"}, {"gfx1030"}, {"gfx1030", 64, "-mwavefrontsize64"}};

START_TEST(every_bundled_hip_kernel_equals_raw_hiprtcs) {
  const int mode = _i / CORPUS_SIZE;
  const char *kernel = corpus[_i % CORPUS_SIZE];
  const kiln_request request =
      *KILN_REQUEST(.kernel = kernel, .target = modes[mode].target, .wave = modes[mode].wave);
  reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST, .cache_dir = "first-look"));
  peer_job job = corpus_job(kernel, request.target, compiled(&request)->entry->params);
  job.options = KILN_LIST(modes[mode].raw_option);
  assert_same_on_every_route(request, raw_code(job), true);
}
END_TEST

static const struct {
  const char *target, *options[5];
  bool with_prelude;
} settings[] = {
    {"gfx90a:sramecc+:xnack-", {nullptr}, true},
    {"gfx906", {"-ffast-math", "-std=c++17", "-O2"}, true},
    {"gfx90a", {"-munsafe-fp-atomics", "-DUNRELATED=1"}, true},
    {"gfx1030", {"-mcumode"}, true},
    {"gfx90a",
     {"-mllvm", "-amdgpu-early-inline-all=true", "-mllvm", "-amdgpu-function-calls=false"},
     true},
    {"gfx90a", {"-O0"}, false},
    {"gfx90a", {"-Xclang", "-fno-signed-char"}, false}};

START_TEST(options_act_as_on_raw_hiprtc) {
  const peer_job job = {
      .file = INPUT("varied.hip"), .target = settings[_i].target, .options = settings[_i].options};
  assert_same_on_every_route(
      *KILN_REQUEST(.file = job.file, .target = job.target, .options = job.options), raw_code(job),
      settings[_i].with_prelude);
}
END_TEST

static const char *const variables[][2] = {{"GPU_ENABLE_WGP_MODE", "0"},
                                           {"HIPRTC_COMPILE_OPTIONS_APPEND", "-O1 -ffast-math"}};

START_TEST(variables_act_as_on_raw_hiprtc) {
  setenv(variables[_i][0], variables[_i][1], 1);
  const peer_job job = {.file = INPUT("varied.hip"), .target = "gfx1030"};
  assert_same_on_every_route(*KILN_REQUEST(.file = job.file, .target = job.target), raw_code(job),
                             _i == 0);
}
END_TEST

static const char *const header_names[] = {"NDEBUG=1", "__AMDGCN_UNSAFE_FP_ATOMICS__=1"};

START_TEST(a_parameter_that_the_header_tests_keeps_its_effect) {
  write_file("k.hip", "#line 1 \"k.hip\"\nextern \"C\" __global__ void k(float *x) {\n"
                      "#ifdef assert\n  assert(x);\n#endif\n  atomicAdd(x, 1.5f);\n}\n");
  COMPILED(.file = "k.hip");
  reopen(nullptr);
  const peer_job job = {.file = "k.hip", .target = "gfx90a", .params = KILN_LIST(header_names[_i])};
  assert_same_machine_code(raw_code(job), COMPILED(.file = job.file, .params = job.params)->data,
                           header_names[_i]);
}
END_TEST

void tests(TCase *all) {
  tcase_add_checked_fixture(all, identify_toolchain, nullptr);
  tcase_add_loop_test(all, every_bundled_hip_kernel_equals_raw_hiprtcs, 0,
                      CORPUS_SIZE * LENGTH(modes));
  ADD_FOR_EACH(options_act_as_on_raw_hiprtc, settings);
  ADD_FOR_EACH(variables_act_as_on_raw_hiprtc, variables);
  ADD_FOR_EACH(a_parameter_that_the_header_tests_keeps_its_effect, header_names);
}
