// NVIDIA's targets, which need the toolkit but no GPU.
#include "support/launching.h"

#include <unistd.h>

const char *prepare_suite(void) {
  release_at_exit();
  kiln *k = kiln_open(nullptr, nullptr);
  const kiln_setup *setup = kiln_get_setup(k, nullptr);
  const bool present = setup && setup->nvrtc_version;
  kiln_setup_free(setup);
  kiln_close(k);
  return present ? nullptr : "there is no NVRTC";
}

#define FOR_NVIDIA(...) COMPILED(.target = "sm_90", __VA_ARGS__)

START_TEST(the_bundled_hip_kernels_compile_and_hit) {
  const kiln_code *codes[2];
  for (int round = 0; round < 2; round++) {
    reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
    codes[round] = FOR_NVIDIA(.kernel = corpus[_i]);
  }
  ck_assert(codes[1]->origin == KILN_ORIGIN_DISK && same_bytes(codes[0], codes[1]));
  ck_assert_str_eq(codes[1]->log, "");
  const kiln_metadata *kernel = codes[1]->entries[0];
  ck_assert_uint_gt(find_section(codes[1]->data, format(".text.%s", kernel->symbol)).size, 0);
  ck_assert(kernel->wave_size == 32 && kernel->max_block == 256 && kernel->vgprs > 0);
  reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST, .cache_dir = "other"));
  ck_assert(same_bytes(codes[0], FOR_NVIDIA(.kernel = corpus[_i])));
}
END_TEST

static const char *const processors[] = {"sm_80", "sm_90a"};

START_TEST(metadata_tells_pointers_from_values) {
  const kiln_metadata *kernel =
      COMPILED(.text = PADDED_SOURCE, .target = processors[_i])->kernels[0];
  const char *layout = "";
  for (size_t i = 0; i < kernel->arg_count; i++)
    layout = format("%s%c%u@%u ", layout, *kernel->args[i].kind, kernel->args[i].size,
                    kernel->args[i].offset);
  ck_assert_str_eq(layout, "b1@0 b24@8 b2@32 g8@40 b8@48 b1@56 ");
  kernel = COMPILED(.file = SOURCE_PATH("kernels-src/gemm.hip"), .target = processors[_i],
                    .entries = KILN_LIST("gemm<double, 32>"))
               ->entries[0];
  ck_assert_str_eq(kernel->args[0].kind, "global_buffer");
  ck_assert_uint_eq(kernel->lds, sizeof(double[2][8][32]));
}
END_TEST

START_TEST(headers_are_watched_as_on_amd) {
  const kiln_request *request =
      KILN_REQUEST(.file = "k.hip", .target = "sm_90", .include = KILN_LIST("first", "second"));
  write_file("k.hip", "#include <hip/hip_runtime.h>\n#include <value.h>\nextern \"C\" __global__ "
                      "__launch_bounds__(VALUE) void k() {}\n");
  const char *const *edited = KILN_LIST("second/value.h", "second/value.h", "first/value.h");
  for (unsigned i = 0; edited[i]; i++) {
    write_file(edited[i], format("#define VALUE %u\n", 64 + i));
    ck_assert_uint_eq(compiled(request)->kernels[0]->max_block, 64 + i);
    ck_assert_int_eq(compiled(request)->origin, KILN_ORIGIN_MEMORY);
  }
  assert_contains(
      FOR_NVIDIA(.text = STORE_VALUE, .params = KILN_LIST("VALUE=__TIME__[7]"))->not_stored,
      "__TIME__");
}
END_TEST

START_TEST(mistakes_are_named) {
  const char *text = REFUSED(KILN_ERROR_COMPILE, .file = INPUT("typo.hip"), .target = "sm_90");
  assert_contains(text, "typo.hip(2)");
  assert_lacks(text, "kiln-unit");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .target = "sm_1"), "sm_90");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .target = "sm_90", .wave = 64),
                  "only wave32");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .name = "k.cl", .target = "sm_90"),
                  "only HIP");
  FOR_NVIDIA(.file = INPUT("short_names.hip"), .params = KILN_LIST("T=float", "width=8"));
}
END_TEST

static const char *cuda_headers(void) {
  const char *home = getenv("CUDA_HOME");
  return format("%s/include", home ? home : "/usr/local/cuda");
}

START_TEST(the_tables_agree_with_cudas_headers) {
  const char *include = cuda_headers();
  const outcome checked =
      RUN(KILN_CXX_COMPILER, "-std=c++23", "-fsyntax-only", "-DWITH_CUDA_HEADERS", "-I", include,
          "-I", SOURCE_PATH("src"), SOURCE_PATH("tests/worker/tables.cpp"));
  ck_assert_msg(checked.status == 0, "%.2000s", checked.err);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(the_bundled_hip_kernels_compile_and_hit, corpus);
  ADD_FOR_EACH(metadata_tells_pointers_from_values, processors);
  ADD(headers_are_watched_as_on_amd);
  ADD(mistakes_are_named);
  if (access(format("%s/nvrtc.h", cuda_headers()), R_OK) == 0)
    ADD(the_tables_agree_with_cudas_headers);
  else
    fputs("the_tables_agree_with_cudas_headers: skipped: CUDA's headers are not installed\n",
          stderr);
}
