#include "support/compiling.h"

#include <unistd.h>

#define USES_FILE_NAMES "#include \"near.h\"\n#include <far.h>\n"

static const struct {
  const char *name, *text, *near, *far, *entries[5];
} trees[] = {{"k.hip",
              USES_FILE_NAMES "template <class V> __global__ void k(const char **x) { x[0] = "
                              "__FILE__; x[1] = near(); x[sizeof(V)] = far(); }\n",
              "__device__ inline const char *near() { return __FILE__ __BASE_FILE__; }\n",
              "__device__ inline const char *far() { return blockIdx.x ? __FILE__ : 0; }\n",
              {"k<int>", "k<char>", "k<double>", "k<short>"}},
             {"k.cl",
              USES_FILE_NAMES
              "kernel void k(global char *x) { *x = __FILE__[*x] + near[*x] + far[*x]; }\n",
              "constant char near[] = __FILE__;\n", "constant char far[] = __FILE__;\n"},
             {"k.s", ".include \"near.h\"\n.include \"far.h\"\n", "s_nop 0\n", "s_endpgm\n"}};

static const kiln_code *compile_in(const char *folder, int tree, const char *option) {
  write_file(format("%s/src/%s", folder, trees[tree].name), trees[tree].text);
  write_file(format("%s/src/near.h", folder), trees[tree].near);
  write_file(format("%s/lib/far.h", folder), trees[tree].far);
  reopen(KILN_OPTIONS(.cache_dir = format("%s/cache", folder)));
  return COMPILED(.file = format("%s/src/%s", folder, trees[tree].name),
                  .entries = trees[tree].entries, .include = KILN_LIST(format("%s/lib", folder)),
                  .options = KILN_LIST(option));
}

START_TEST(the_same_sources_give_the_same_bytes_anywhere) {
  const char *option = _i % 2 ? "-g" : nullptr;
  const kiln_code *here = compile_in("one", _i / 2, option),
                  *there = compile_in("another place", _i / 2, option);
  ck_assert(same_bytes(here, there));
  ck_assert_str_eq(here->entry->key, there->entry->key);
  for (const char *const *path = KILN_LIST("comgr-", "kiln-test-"); *path; path++)
    ck_assert_msg(!memmem(here->data, here->size, *path, strlen(*path)), "the code holds %s",
                  *path);
  if (option && _i / 2 != 2) ck_assert_uint_gt(find_section(here->data, ".debug_line").size, 0);
}
END_TEST

START_TEST(output_does_not_depend_on_earlier_compiles) {
  const kiln_request *request = KILN_REQUEST(.file = SOURCE_PATH("kernels-src/gemm.hip"),
                                             .entries = KILN_LIST("gemm<float, 32>"));
  const kiln_code *first = compiled(request);
  reopen(KILN_OPTIONS(.cache_dir = "second", .workers = 1));
  kiln_request unusual = *request;
  unusual.options = KILN_LIST("-mllvm", "-unroll-max-count=1", "-mllvm", "-unroll-full-max-count=1",
                              "-ffast-math");
  ck_assert(!same_bytes(first, compiled(&unusual)));
  ck_assert(same_bytes(first, compiled(request)));
}
END_TEST

START_TEST(a_header_in_the_working_directory_replaces_nothing) {
  write_file("hiprtc_runtime.h", "#error replaced\n");
  write_file("k.hip", STORE_VALUE);
  ck_assert(code_has_constant(
      COMPILED(.file = "k.hip", .params = KILN_LIST("VALUE=1000"), .include = KILN_LIST(".")),
      1000));
}
END_TEST

START_TEST(code_that_reads_the_clock_is_not_kept) {
  for (int round = 0; round < 2; round++) {
    const kiln_code *code = COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=__TIME__[7]"));
    ck_assert_int_eq(code->origin, KILN_ORIGIN_COMPILED);
    assert_contains(code->not_stored, "__TIME__");
  }
  ck_assert_ptr_null(COMPILED(.text = "// __TIME__\n")->not_stored);
}
END_TEST

void tests(TCase *all) {
  tcase_add_loop_test(all, the_same_sources_give_the_same_bytes_anywhere, 0, 2 * LENGTH(trees));
  ADD(output_does_not_depend_on_earlier_compiles);
  ADD(a_header_in_the_working_directory_replaces_nothing);
  ADD(code_that_reads_the_clock_is_not_kept);
}
