// What a request can say, and what comes back.
#include "support/compiling.h"

static const struct {
  const char *name, *text;
} stores[] = {{"k.hip", STORE_VALUE},
              {"k.cl", "kernel void k(global int *out) { *out = VALUE; }\n"},
              {"k.s", "v_mov_b32 v0, VALUE\n"}};

START_TEST(parameters_are_given_alike_in_every_language) {
  const kiln_code *code = COMPILED(.text = stores[_i].text, .name = stores[_i].name,
                                   .params = KILN_LIST("VALUE=0x1234 + 1"));
  ck_assert(code_has_constant(code, 0x1235));
  ck_assert_str_eq(code->log, "");
}
END_TEST

START_TEST(errors_name_the_users_file_and_line) {
  const char *path = format("my café/%s", stores[_i].name);
  write_file(path, format("\xEF\xBB\xBF\r\n%sbroken here\r\n", stores[_i].text));
  const char *text = REFUSED(KILN_ERROR_COMPILE, .file = path, .params = KILN_LIST("VALUE=1"));
  assert_contains(text, format("\n%s:3:1: error", path));
  assert_lacks(text, "comgr-");
  assert_lacks(text, "kiln");
}
END_TEST

START_TEST(a_typo_is_placed) {
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .file = INPUT("typo.hip")), "typo.hip:2:");
  assert_lacks(REFUSED(KILN_ERROR_COMPILE, .text = "__global__ void k() {"), "#include");
}
END_TEST

START_TEST(warnings_come_back_on_a_hit) {
  const kiln_request *request =
      KILN_REQUEST(.text = "#include \"w.h\"\n",
                   .headers = KILN_HEADERS({"w.h", "\n#warning careful\n"}));
  const char *log = compiled(request)->log;
  assert_contains(log, "In file included from source.hip:1:\nw.h:2:2: warning: careful");
  reopen(nullptr);
  ck_assert_str_eq(compiled(request)->log, log);
  ck_assert_uint_eq(stats().disk_hits, 1);
}
END_TEST

START_TEST(headers_in_memory_may_be_nested_or_empty) {
  const kiln_header *headers = KILN_HEADERS({"lib/a.h", "#include \"../b.h\"\n#include \"c.h\"\n"},
                                            {"b.h", ""}, {"lib/c.h", "#define VALUE 4321\n"});
  ck_assert(code_has_constant(
      COMPILED(.text = "#include <lib/a.h>\n" STORE_VALUE, .headers = headers), 4321));
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = "#include <b.h>\n"), "'b.h' file not found");
}
END_TEST

START_TEST(headers_in_memory_lie_beside_the_source_and_win_there) {
  const char *text = "#include \"v.h\"\n" STORE_VALUE;
  write_file("k.hip", text);
  write_file("v.h", "#define VALUE 1000\n");
  ck_assert(code_has_constant(
      COMPILED(.file = "k.hip", .headers = KILN_HEADERS({"v.h", "#define VALUE 2000"})), 2000));
  ck_assert(code_has_constant(COMPILED(.text = text, .name = "gen/k.hip",
                                       .headers = KILN_HEADERS({"gen/v.h", "#define VALUE 3000"})),
                              3000));
  assert_contains(
      REFUSED(KILN_ERROR_INPUT, .text = "", .headers = KILN_HEADERS({"v.h", ""}, {"./v.h", ""})),
      "clashes");
  assert_contains(
      REFUSED(KILN_ERROR_INPUT, .text = "", .headers = KILN_HEADERS({"m", ""}, {"m/a.h", ""})),
      "clashes");
}
END_TEST

START_TEST(an_unknown_option_fails_in_every_language) {
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = stores[_i].text, .name = stores[_i].name,
                          .params = KILN_LIST("VALUE"), .options = KILN_LIST("-fbogus")),
                  "-fbogus");
}
END_TEST

START_TEST(metadata_describes_each_kernel) {
  reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
  const kiln_metadata *kernel =
      COMPILED(.kernel = "transpose", .params = KILN_LIST("TILE=16", "ROWS=4"))->entries[0];
  ck_assert_str_eq(kernel->symbol, "transpose");
  ck_assert_uint_eq(kernel->wave_size, 64);
  ck_assert_uint_eq(kernel->max_block, 64);
  ck_assert_uint_eq(kernel->lds, sizeof(float[16][17]));
  ck_assert(kernel->vgprs > 0 && kernel->sgprs > 0 && !kernel->scratch && !kernel->spills);
  ck_assert_uint_eq(kernel->arg_count, 4);
  ck_assert_str_eq(kernel->args[1].kind, "global_buffer");
  ck_assert_str_eq(kernel->args[3].kind, "by_value");
  ck_assert(kernel->args[3].offset == 20 && kernel->args[3].size == 4);
  ck_assert_uint_eq(
      COMPILED(.kernel = "leaky_relu", .params = KILN_LIST("BLOCK=64"))->entries[0]->max_block, 64);
  ck_assert_uint_eq(
      COMPILED(.kernel = "leaky_relu", .target = "gfx1030", .wave = 64)->entries[0]->wave_size, 64);
  ck_assert_str_eq(COMPILED(.kernel = "fill", .target = "gfx90a:xnack-")->entries[0]->args[2].name,
                   "count");
}
END_TEST

START_TEST(instances_keep_their_symbols_on_a_hit) {
  const kiln_request *request =
      KILN_REQUEST(.file = INPUT("instance.hip"), .compiler = (kiln_compiler)_i,
                   .entries = KILN_LIST("ops::fill<double, 4>", "&ops::fill<int64_t, 1 + 1>",
                                        "ops::fill<double,2*2>"));
  for (int round = 0; round < 2; round++) {
    reopen(nullptr);
    const kiln_code *code = compiled(request);
    ck_assert_int_eq(code->origin, round ? KILN_ORIGIN_DISK : KILN_ORIGIN_COMPILED);
    ck_assert_uint_eq(code->kernel_count, 2);
    ck_assert_str_eq(code->entries[0]->symbol, "_ZN3ops4fillIdLi4EEEvPT_S1_");
    ck_assert_str_eq(code->entries[1]->symbol, "_ZN3ops4fillIxLi2EEEvPT_S1_");
    ck_assert_ptr_eq(code->entries[2], code->entries[0]);
  }
}
END_TEST

START_TEST(entry_points_are_checked) {
  const char *text = "namespace a { __global__ void one(int) {} }\n__global__ void two(int) "
                     "{}\n__global__ void two(char) {}\n";
  ck_assert_str_eq(COMPILED(.text = text, .entries = KILN_LIST("a::one"))->entries[0]->symbol,
                   "_ZN1a3oneEi");
  ck_assert_str_eq(COMPILED(.text = text, .entries = KILN_LIST("_Z3twoc"))->entries[0]->name,
                   "two");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = text, .entries = KILN_LIST("a::onr")),
                  "did you mean 'a::one'");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = text, .entries = KILN_LIST("two")),
                  "symbols: _Z3twoi, _Z3twoc");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .text = text, .entries = KILN_LIST("three<int>")),
                  "<entry point>:1:");
}
END_TEST

START_TEST(targets_are_checked_before_a_compiler_sees_them) {
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .target = "gfx9999"),
                  "gfx908, gfx909, gfx90a");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .target = "gfx1030:xnack+"),
                  "gfx1030 has no xnack");
  ck_assert_uint_eq(stats().workers_started, 1);
  const kiln_code *code = COMPILED(.file = INPUT("varied.hip"), .target = "gfx90a:xnack+:sramecc-");
  const section note = find_section(code->data, ".note");
  ck_assert_ptr_nonnull(memmem(note.data, note.size, "gfx90a:sramecc-:xnack+", 22));
}
END_TEST

START_TEST(cu_mode_reaches_the_kernel_descriptor) {
  enum { WGP_MODE_BYTE = 51, WGP_MODE_BIT = 0x20 };
  for (kiln_cu_mode mode = KILN_CU_MODE_ON; mode <= KILN_CU_MODE_OFF; mode++) {
    const kiln_code *code =
        COMPILED(.text = stores[_i].text, .name = stores[_i].name, .target = "gfx1030",
                 .params = KILN_LIST("VALUE"), .cu_mode = mode);
    const bool wgp = find_section(code->data, ".rodata").data[WGP_MODE_BYTE] & WGP_MODE_BIT;
    ck_assert_int_eq(wgp, mode == KILN_CU_MODE_OFF);
  }
}
END_TEST

static bool has_function(const kiln_code *code, const char *symbol) {
  const section names = find_section(code->data, ".strtab");
  return memmem(names.data, names.size, symbol, strlen(symbol) + 1) != nullptr;
}

START_TEST(early_inlining_removes_calls_and_leaves_no_trace_in_the_worker) {
  const char *calls = "__device__ float f(float x) {\n#pragma unroll\n  for (int i = 0; i < 3000; "
                      "i++) x = x * x + i;\n  return x;\n}\n"
                      "extern \"C\" __global__ void k(float *x) { x[0] = f(x[1]) + f(x[2]); }\n";
  const char *flag = "-amdgpu-early-inline-all=true";
  reopen(KILN_OPTIONS(.workers = 1));
  const kiln_code *inlined = COMPILED(.text = calls, .early_inline = KILN_INLINE_ALWAYS);
  ck_assert(!has_function(inlined, "_Z1ff"));
  ck_assert(has_function(COMPILED(.text = calls), "_Z1ff"));
  const kiln_code *needed = COMPILED(.text = calls, .early_inline = KILN_INLINE_IF_NEEDED);
  ck_assert(same_bytes(needed, inlined));
  assert_contains(joined(needed->options), flag);
  assert_lacks(joined(COMPILED(.file = SOURCE_PATH("kernels-src/saxpy.hip"),
                               .early_inline = KILN_INLINE_IF_NEEDED)
                          ->options),
               flag);
  ck_assert_uint_eq(stats().workers_started, 1);
}
END_TEST

START_TEST(expect_fails_code_that_exceeds_it) {
  write_file("m.yaml", format("kernels:\n  transpose:\n    source: %s\n    params: {TILE: 16}\n"
                              "    expect: {lds: 1088, spills: 0, calls: 0}\n",
                              SOURCE_PATH("kernels-src/transpose.hip")));
  reopen(KILN_OPTIONS(.manifest = "m.yaml"));
  COMPILED(.kernel = "transpose");
  for (int round = 0; round < 2; round++)
    assert_contains(
        REFUSED(KILN_ERROR_COMPILE, .kernel = "transpose", .params = KILN_LIST("TILE=32")),
        "has lds 4224, but at most 1088 is expected");
}
END_TEST

static const char *const opencl_bodies[] = {
    "a[0] = sin(a[1]) * cos(a[1]) + pow(a[2], 3.0f) + pow(a[3], a[4]) + rootn(a[5], 2);",
    // NOLINTNEXTLINE(readability-redundant-parentheses): they show that no comma is missing
    ("#define TO(type) convert_##type##4_sat_rte\n"
     "a[0] = convert_float4(TO(int)(a[1])); atomic_inc(n); printf(\"%d\", *n);"),
    // Only the linker sees this name.
    "float hidden(float) __asm(\"_Z4tanhf\"); a[0].x = hidden(a[1].x);"};

// The very first compile in a cache takes the plain route.
START_TEST(opencl_has_the_same_bytes_with_a_smaller_library) {
  const kiln_request *request =
      KILN_REQUEST(.text = format("__kernel void k(__global float4 *a, __global int *n) {\n%s\n}",
                                  opencl_bodies[_i / 2]),
                   .language = KILN_LANGUAGE_OPENCL,
                   .options = _i % 2
                                  ? KILN_LIST("-cl-fast-relaxed-math", "-mllvm", "-amdgpu-prelink")
                                  : nullptr);
  const kiln_code *plain = compiled(request);
  reopen(KILN_OPTIONS(.cache_dir = "other", .workers = 1));
  identify_toolchain();
  COMPILED(.file = SOURCE_PATH("kernels-src/leaky_relu.cl"));
  const kiln_code *fast = compiled(request);
  ck_assert(same_bytes(plain, fast));
  ck_assert_str_eq(fast->entry->key, plain->entry->key);
}
END_TEST

void tests(TCase *all) {
  tcase_add_loop_test(all, opencl_has_the_same_bytes_with_a_smaller_library, 0,
                      2 * LENGTH(opencl_bodies));
  ADD_FOR_EACH(parameters_are_given_alike_in_every_language, stores);
  ADD_FOR_EACH(errors_name_the_users_file_and_line, stores);
  ADD(a_typo_is_placed);
  ADD(warnings_come_back_on_a_hit);
  ADD(headers_in_memory_may_be_nested_or_empty);
  ADD(headers_in_memory_lie_beside_the_source_and_win_there);
  ADD_FOR_EACH(an_unknown_option_fails_in_every_language, stores);
  ADD(metadata_describes_each_kernel);
  tcase_add_loop_test(all, instances_keep_their_symbols_on_a_hit, KILN_COMPILER_HIPRTC,
                      KILN_COMPILER_COMGR + 1);
  ADD(entry_points_are_checked);
  ADD(targets_are_checked_before_a_compiler_sees_them);
  tcase_add_loop_test(all, cu_mode_reaches_the_kernel_descriptor, 0, 2);
  ADD(early_inlining_removes_calls_and_leaves_no_trace_in_the_worker);
  ADD(expect_fails_code_that_exceeds_it);
}
