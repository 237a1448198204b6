#include "resolve/variants.h"
#include "support/units.h"

#define KERNEL "kernels:\n  k:\n    source: k.hip\n"

static const manifest *try_reading(const char *text, kiln_error **error) {
  write_file("m.yaml", text);
  return manifest_read(test_memory, "m.yaml", error);
}

static const manifest *read_text(const char *text) {
  kiln_error *error = nullptr;
  const manifest *read = try_reading(text, &error);
  assert_no_error(error);
  return read;
}

static const char *const mistakes[][2] = {
    {"", "m.yaml:1: the manifest has no kernels"},
    {"- a\n", "m.yaml:1: the manifest must be a mapping"},
    {"targts: [gfx90a]\n",
     "m.yaml:1: unknown key 'targts' in the manifest (did you mean 'targets'?)"},
    {"targets:\n- gfx90a\n- gfx90a:xnack\n", "m.yaml:3: target 'gfx90a:xnack'"},
    {"kernels:\n  k:\n    wave: 32\n", "m.yaml:2: kernel 'k' has no source"},
    {"kernels:\n\tk: 1\n", "indent with spaces"},
    {KERNEL "    optoins: [-O2]\n",
     "m.yaml:4: unknown key 'optoins' in kernel 'k' (did you mean 'options'?)"},
    {KERNEL "    Source: b.hip\n", "m.yaml:4: 'source' is given twice, first on line 3"},
    {KERNEL "  k:\n    source: b.hip\n", "m.yaml:4: 'k' is given twice"},
    {KERNEL "    wave: 48\n", "m.yaml:4: wave is '48'"},
    {KERNEL "    early_inline: if_needed\n", "(did you mean 'if-needed'?)"},
    {KERNEL "    options: -O2 -g\n", "m.yaml:4: options must be a list"},
    {KERNEL "    options: [-O2\n", "flow sequence from line 4"},
    {KERNEL "    expect: {spils: 0}\n", "(did you mean 'spills'?)"},
    {KERNEL "    expect: {spills: -1}\n", "spills must be a whole number"},
    {KERNEL "    args: [n]\n", "m.yaml:4: write the argument 'n' as"},
    {KERNEL "    args: [int n, \"float x[m]\"]\n", "m.yaml:4: in \"m\""},
    {KERNEL "    args: [float a]\n    items: a\n", "m.yaml:5: in \"a\""},
    {KERNEL "    items: 1\n    grid: 1\n", "m.yaml:5: give items or grid"},
    {KERNEL "    block: [1, 1, 1, 1]\n", "m.yaml:4: block has more than 3"},
    {KERNEL "    batch: 0\n", "m.yaml:4: batch must be 1 or more"},
    {KERNEL "    params:\n      A: []\n", "m.yaml:5: A has no values"},
    {KERNEL "    params:\n      A: [[1]]\n", "m.yaml:5: A must be a single value"},
    {KERNEL "    params:\n      2A: 1\n", "m.yaml:5: the parameter name '2A'"},
    {KERNEL "    params:\n      A: \"1\\n2\"\n", "m.yaml:5: the value of A holds a line break"},
    {KERNEL "    params: {A: 1}\n    tune: {A: 2}\n", "m.yaml:5: A is in both"},
    {KERNEL "    tune: {TILE: 1}\n    require:\n    - TIEL > 1\n",
     "m.yaml:6: in \"TIEL > 1\": there is no parameter 'TIEL' (did you mean 'TILE'?)"},
    {KERNEL "    tune: {A: 1}\n    require:\n    - !A\n", "m.yaml:6: quote text"},
    {KERNEL "    tune: {A: 1}\n    require: ! (A > 1)\n", "m.yaml:5: quote text"},
    {KERNEL "    require: !(A > 1)\n", "quote text"},
    {KERNEL "    entry: [k<float, 3>]\n", "m.yaml:4: 'k<float' is cut short"},
    {KERNEL "    options: [-mllvm -x]\n", "m.yaml:4: '-mllvm -x'"},
    {KERNEL "    entry: k<{T}>\n", "m.yaml:4: there is no parameter 'T'"},
    {KERNEL "    <<: {wave: 32}\n", "m.yaml:4: merge keys"},
    {KERNEL "---\n" KERNEL, "m.yaml:4: a second YAML document"},
    {KERNEL "    entry: caf\xe9\n\n", "save the file as UTF-8"},
    {KERNEL "    include: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[",
     "m.yaml:4: the nesting is too deep"}};

START_TEST(a_mistake_is_reported_with_its_line) {
  kiln_error *error = nullptr;
  ck_assert_ptr_null(try_reading(mistakes[_i][0], &error));
  assert_error(&error, KILN_ERROR_INPUT, mistakes[_i][1]);
}
END_TEST

static const char *const savings[] = {
    "targets: [gfx90a]\n" KERNEL "    cu_mode: true\n    params: {A: [1]}\n",
    "\xEF\xBB\xBFtargets: [gfx90a]\r\n\r\nkernels:\r\n  k:\r\n    source: k.hip  \r\n    cu_mode: "
    "true\r\n    params: {A: [1]}",
    "---\nTargets: GFX90A\nKERNELS:\n  k:\n    Source: 'k.hip'\n    CU_Mode: Yes\n    options:\n   "
    " params:\n      A: 1\n",
    "{\"targets\": [\"gfx90a\"], \"kernels\": {\"k\": {\"source\": \"k.hip\", \"cu_mode\": true, "
    "\"params\": {\"A\": [1]}}}}"};

START_TEST(reads_the_same_however_it_is_saved) {
  const manifest *read = read_text(savings[_i]);
  ck_assert_str_eq(read->targets.items[0].id, "gfx90a");
  ck_assert_str_eq(read->kernels.items[0].source, "k.hip");
  ck_assert_int_eq(read->kernels.items[0].settings.cu_mode, KILN_CU_MODE_ON);
  ck_assert_str_eq(joined(read->kernels.items[0].defaults.items), "A=1");
}
END_TEST

static bool note_variant(void *user, strings params) {
  buffer_format(user, "%s;", joined(params.items));
  return true;
}

static const char *variants_of(const char *text, kiln_error **error) {
  buffer all = {};
  variants_visit(read_text(text)->kernels.items, note_variant, &all, error);
  return buffer_finish(&all, test_memory).data;
}

START_TEST(variants_are_the_combinations_that_meet_require) {
  kiln_error *error = nullptr;
  ck_assert_str_eq(variants_of(KERNEL, &error), ";");
  ck_assert_str_eq(
      variants_of(KERNEL
                  "    params: {T: [a, b]}\n    tune: {N: [1, 2, 3, 1]}\n    require: N != 2\n",
                  &error),
      "T=a N=1;T=a N=3;T=b N=1;T=b N=3;");
  assert_no_error(error);
  variants_of(KERNEL "    tune: {N: [1, 0]}\n    require: 4 / N\n", &error);
  assert_error(&error, KILN_ERROR_INPUT, "m.yaml:5: with N=0: in \"4 / N\": division by zero");
  variants_of(KERNEL "    tune: {A: &ten [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], B: *ten, C: *ten, D: "
                     "*ten, E: *ten, F: *ten, G: *ten}\n",
              &error);
  assert_error(&error, KILN_ERROR_INPUT, "more than 1000000 combinations");
}
END_TEST

START_TEST(a_kernel_narrows_the_targets) {
  const manifest *read =
      read_text("targets: [gfx90a, gfx1030]\n" KERNEL "    targets: [gfx942, \"gfx90a:xnack-\"]\n");
  const targets both = variant_targets(test_memory, read->kernels.items, read->targets);
  ck_assert_uint_eq(both.count, 1);
  ck_assert_str_eq(both.items[0].id, "gfx90a:xnack-");
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(a_mistake_is_reported_with_its_line, mistakes);
  ADD_FOR_EACH(reads_the_same_however_it_is_saved, savings);
  ADD(variants_are_the_combinations_that_meet_require);
  ADD(a_kernel_narrows_the_targets);
}
