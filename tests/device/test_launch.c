// Launches and their checks, against the stand-in runtime.
#include "stand_in/stand_in.h"
#include "support/launching.h"

#define LAST (*stand_in_last_launch())

static float x[4], y[4];

static kiln_kernel *bundled(const char *name, const char *param) {
  setenv("STAND_IN_DEVICES", "gfx90a:sramecc+:xnack-,gfx1030", 1);
  reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
  return GOT(.kernel = name, .params = KILN_LIST(param));
}

static kiln_kernel *from_text(const char *text) {
  setenv("STAND_IN_DEVICES", "gfx90a:sramecc+:xnack-", 1);
  return GOT(.text = text);
}

static const char *last_shape(void) {
  return format("%u %u %u of %u %u %u", LAST.grid[0], LAST.grid[1], LAST.grid[2], LAST.block[0],
                LAST.block[1], LAST.block[2]);
}

START_TEST(arguments_arrive_where_the_code_object_wants_them) {
  const padded record = {2, 3.5, 4};
  double *out = (double *)x;
  char first = 0;
  launch(from_text(PADDED_SOURCE), KILN_LAUNCH(.blocks = {1}),
         KILN_ARGS(++first, record, (short)5, out, 6LL, (bool)true));
  struct {
    char a;
    padded b;
    short c;
    double *out;
    long long d;
    bool e;
  } seen;
  memcpy(&seen, LAST.arguments, sizeof seen);
  ck_assert(first == 1 && seen.a == 1 && seen.b.small == 2 && seen.b.wide == 3.5 &&
            seen.b.last == 4);
  ck_assert(seen.c == 5 && seen.out == out && seen.d == 6 && seen.e);
  const struct {
    float *only;
  } wrapped = {x};
  launch(from_text("struct W { float *only; }; __global__ void k(W w) { *w.only = 1; }"),
         KILN_LAUNCH(.blocks = {1}), KILN_ARGS(wrapped));
  ck_assert_mem_eq(LAST.arguments, &wrapped, sizeof wrapped);
  launch(from_text("__global__ void none() {}"), KILN_LAUNCH(.blocks = {1}), nullptr);
  ck_assert_str_eq(LAST.symbol, "_Z4nonev");
}
END_TEST

START_TEST(the_grid_comes_as_items_as_blocks_or_from_the_manifest) {
  kiln_kernel *transpose = bundled("transpose", "TILE=16");
  launch(transpose, nullptr, KILN_ARGS(x, y, 33, 100));
  ck_assert_str_eq(last_shape(), "7 3 1 of 16 8 1");
  launch(transpose, KILN_LAUNCH(.items = {17, 8, 3}), KILN_ARGS(x, y, 0, 0));
  ck_assert_str_eq(last_shape(), "2 1 3 of 16 8 1");
  launch(transpose,
         KILN_LAUNCH(.blocks = {5, 70000}, .block = {2, 3, 4}, .shared_bytes = 12, .stream = y),
         KILN_ARGS(x, y, 0, 0));
  ck_assert_str_eq(last_shape(), "5 70000 1 of 2 3 4");
  ck_assert(LAST.shared_bytes == 12 && LAST.stream == y && !LAST.cooperative);
  launch(GOT(.file = SOURCE_PATH("kernels-src/saxpy.hip"), .params = KILN_LIST("BLOCK=64")),
         KILN_LAUNCH(.items = {65}), KILN_ARGS(2.0f, x, y, 65));
  ck_assert_str_eq(last_shape(), "2 1 1 of 64 1 1");
}
END_TEST

START_TEST(wrong_arguments_are_shown_beside_the_right_ones) {
  kiln_kernel *saxpy = bundled("saxpy", nullptr);
  const double *wide = nullptr;
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2.0, x, y, 4)),
                  "saxpy: argument 1 does not fit\n  wants (float a, float *x, float *y, int n)\n "
                  " got   (double, float *, float *, int32)");
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2.0f, x, y)),
                  "takes 4 arguments, not 3");
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2.0f, x, y, 4, 4)),
                  "takes 4 arguments, not 5");
  assert_contains(launch_refused(saxpy, nullptr, nullptr), "takes 4 arguments, not 0");
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2, x, y, 4)), "argument 1");
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2.0f, wide, y, 4)), "argument 2");
  assert_contains(launch_refused(saxpy, nullptr, KILN_ARGS(2.0f, x, y, (size_t)4)), "argument 4");
  kiln_kernel *undeclared = from_text("extern \"C\" __global__ void k(int *p, long n) {}");
  assert_contains(launch_refused(undeclared, KILN_LAUNCH(.items = {1}), KILN_ARGS(1L, 1L)),
                  "wants (pointer, 8-byte value)");
  assert_contains(launch_refused(undeclared, KILN_LAUNCH(.items = {1}), KILN_ARGS(x, x)),
                  "argument 2");
  ck_assert_int_eq(stand_in_launches(), 0);
  launch(saxpy, nullptr, KILN_ARGS(2.0f, (void *)x, NULL, 4U));
  launch(saxpy, nullptr, KILN_ARGS(2.0f, x, nullptr, 4));
}
END_TEST

START_TEST(impossible_shapes_never_reach_the_runtime) {
  kiln_kernel *reduce = bundled("reduce", nullptr);
  const struct {
    const kiln_launch_options *how;
    const char *cause;
  } cases[] = {{KILN_LAUNCH(.items = {0, 4}), "the grid has a size of zero"},
               {KILN_LAUNCH(.blocks = {4, 0, 4}), "the grid has a size of zero"},
               {KILN_LAUNCH(.block = {0, 1}), "the block has a size of zero"},
               {KILN_LAUNCH(.items = {(uint64_t)-5}), "is -5 x 1 x 1"},
               {KILN_LAUNCH(.items = {1}, .blocks = {1}), "not both"},
               {KILN_LAUNCH(.block = {16, 17}), "__launch_bounds__ and registers allow 256"},
               {KILN_LAUNCH(.block = {1, 1, 2000}), "the device allows at most 1024"},
               {KILN_LAUNCH(.blocks = {1 << 24}), "2^32 work-items"},
               {KILN_LAUNCH(.items = {UINT32_MAX}), "2^32 work-items"},
               {KILN_LAUNCH(.blocks = {1, 1U << 31}, .block = {1, 2}), "in y reach the limit"},
               {KILN_LAUNCH(.shared_bytes = STAND_IN_SHARED), "static and 65536 dynamic bytes"},
               {KILN_LAUNCH(.shared_bytes = SIZE_MAX), "exceed the device's 65536"},
               {KILN_LAUNCH(.blocks = {3, 3}, .cooperative = true), "8 blocks can run at once"},
               {&(kiln_launch_options){}, "struct_size"}};
  for (int i = 0; i < LENGTH(cases); i++)
    assert_contains(launch_refused(reduce, cases[i].how, KILN_ARGS(x, y, 4)), cases[i].cause);
  assert_contains(launch_refused(reduce, nullptr, KILN_ARGS(x, y, 0)),
                  "is 0; it must be above zero");
  assert_contains(
      launch_refused(from_text("__global__ void k() {}"), KILN_LAUNCH(.items = {}), nullptr),
      "zero or not given");
  assert_contains(launch_refused(GOT(.kernel = "leaky_relu"), KILN_LAUNCH(.block = {64}),
                                 KILN_ARGS(0.f, x, y, 4)),
                  "requires 256 x 1 x 1");
  ck_assert_int_eq(stand_in_launches(), 0);
  launch(reduce, KILN_LAUNCH(.blocks = {4, 2}, .cooperative = true), KILN_ARGS(x, y, 4));
  ck_assert(LAST.cooperative);
}
END_TEST

START_TEST(a_kernel_belongs_to_its_device) {
  kiln_kernel *first = bundled("saxpy", nullptr);
  kiln_error *error = nullptr;
  ck_assert(kiln_device_count(handle(), &error) == 2 && kiln_use_device(handle(), 1, &error));
  assert_contains(launch_refused(first, nullptr, KILN_ARGS(2.0f, x, y, 4)),
                  "loaded on device 0, but device 1 is current");
  ck_assert(!kiln_kernel_global(first, "any", nullptr, nullptr) &&
            !kiln_kernel_occupancy(first, 64, 0, nullptr));
  kiln_kernel *second = GOT(.kernel = "saxpy");
  ck_assert_str_eq(kiln_kernel_code(second)->entry->target, "gfx1030");
  launch(second, nullptr, KILN_ARGS(2.0f, x, y, 4));
  ck_assert_int_eq(LAST.device, 1);
  kiln_get(handle(), KILN_REQUEST(.kernel = "saxpy", .target = "gfx90a"), &error);
  assert_error(&error, KILN_ERROR_INPUT, "does not run on device 1, which is gfx1030");
  kiln_use_device(handle(), 2, &error);
  assert_error(&error, KILN_ERROR_INPUT, "there is no device 2");
  reopen(nullptr);
  ck_assert_int_eq(stand_in_modules(), 0);
  ck_assert_int_eq(kiln_current_device(handle(), nullptr)->index, 1);
}
END_TEST

START_TEST(kernels_of_one_code_object_share_its_variables) {
  const char *text = "__device__ int table[5];\n__global__ void a() { table[0]++; }\n__global__ "
                     "void b() { table[1]++; }\n";
  setenv("STAND_IN_DEVICES", "gfx90a", 1);
  kiln_error *error = nullptr;
  kiln_get(handle(), KILN_REQUEST(.text = text), &error);
  assert_error(&error, KILN_ERROR_INPUT, "has 2 kernels");
  kiln_kernel *a = GOT(.text = text, .entries = KILN_LIST("a")),
              *b = GOT(.text = text, .entries = KILN_LIST("b"));
  size_t size = 0;
  ck_assert_ptr_eq(kiln_kernel_global(a, "table", &size, &error),
                   kiln_kernel_global(b, "table", nullptr, &error));
  ck_assert(size == sizeof(int[5]) && stand_in_modules() == 1);
  ck_assert_uint_eq(kiln_kernel_occupancy(a, 64, 0, &error), STAND_IN_OCCUPANCY);
  kiln_kernel_global(a, "tabel", nullptr, &error);
  assert_error(&error, KILN_ERROR_NOT_FOUND, "no variable 'tabel'");
}
END_TEST

START_TEST(the_manifests_word_is_checked_against_the_kernel) {
  setenv("STAND_IN_DEVICES", "gfx90a", 1);
  write_file("k.hip", "extern \"C\" __global__ void k(float *x, int n) {}\n");
  write_file("m.yaml", "kernels:\n  short: {source: k.hip, entry: k, args: [float *x]}\n"
                       "  wide: {source: k.hip, entry: k, args: [float *x, long n]}\n"
                       "  k: {source: k.hip, params: {PAD: 2}, args: [float *x, int n], grid: 1, "
                       "shared: (n + PAD) * 4}\n");
  reopen(KILN_OPTIONS(.manifest = "m.yaml"));
  kiln_error *error = nullptr;
  kiln_get(handle(), KILN_REQUEST(.kernel = "short"), &error);
  assert_error(&error, KILN_ERROR_INPUT, "m.yaml:2: args lists 1, but the kernel takes 2");
  kiln_get(handle(), KILN_REQUEST(.kernel = "wide"), &error);
  assert_error(&error, KILN_ERROR_INPUT, "m.yaml:3: n is declared as long");
  ck_assert_int_eq(stand_in_modules(), 0);
  launch(GOT(.kernel = "k"), nullptr, KILN_ARGS(x, 10));
  ck_assert_uint_eq(LAST.shared_bytes, 48);
  assert_contains(launch_refused(GOT(.kernel = "k"), nullptr, KILN_ARGS(x, -3)),
                  "and -4 dynamic bytes");
  const kiln_counts counts =
      kiln_prewarm(handle(), KILN_PREWARM(.targets = KILN_LIST("gfx90a")), &error);
  ck_assert(counts.total == 3 && counts.failed == 2);
}
END_TEST

static const char *const measured[][4] = {{"saxpy", "n=100"},
                                          {"reduce", "n=199"},
                                          {"transpose", "rows=4", "columns=25"},
                                          {"softmax", "columns=10"},
                                          {"gemm", "m=10", "n=5", "k=10"},
                                          {"leaky_relu", "n=100"},
                                          {"fill", "n=200"}};

START_TEST(every_bundled_kernel_runs_on_generated_inputs) {
  kiln_error *error = nullptr;
  const char *const *row = measured[_i];
  const kiln_timing timing =
      kiln_measure(bundled(row[0], nullptr), KILN_LIST(row[1], row[2], row[3]), &error);
  assert_no_error(error);
  ck_assert_uint_eq(timing.bytes, 800);
  ck_assert_double_eq_tol(timing.seconds, 1e-3, 1e-9);
  ck_assert_int_eq(stand_in_allocations(), 0);
}
END_TEST

#ifndef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
static thread_local long mallocs;

STAND_IN_API void *malloc(size_t size) {
  mallocs++;
  return __libc_malloc(size);
}

START_TEST(a_launch_allocates_nothing) {
  kiln_kernel *gemm = bundled("gemm", nullptr);
  const long before = mallocs;
  const bool launched =
      kiln_launch(gemm, nullptr, KILN_ARGS(x, x, y, 1, 2, 3), nullptr) &&
      kiln_launch(gemm, KILN_LAUNCH(.items = {64, 64}), KILN_ARGS(x, x, y, 1, 2, 3), nullptr);
  const long after = mallocs;
  ck_assert(launched && before > 0 && after == before);
}
END_TEST
#endif

void tests(TCase *all) {
  ADD(arguments_arrive_where_the_code_object_wants_them);
  ADD(the_grid_comes_as_items_as_blocks_or_from_the_manifest);
  ADD(wrong_arguments_are_shown_beside_the_right_ones);
  ADD(impossible_shapes_never_reach_the_runtime);
  ADD(a_kernel_belongs_to_its_device);
  ADD(kernels_of_one_code_object_share_its_variables);
  ADD(the_manifests_word_is_checked_against_the_kernel);
  ADD_FOR_EACH(every_bundled_kernel_runs_on_generated_inputs, measured);
#ifndef __SANITIZE_ADDRESS__
  ADD(a_launch_allocates_nothing);
#endif
}
