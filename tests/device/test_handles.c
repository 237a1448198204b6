// Getting, keeping and releasing kernels, against the stand-in runtime.
#include "stand_in/stand_in.h"
#include "support/launching.h"

#include <malloc.h>
#include <pthread.h>

static void open_on(const char *devices, size_t kernel_limit) {
  setenv("STAND_IN_DEVICES", devices, 1);
  reopen(KILN_OPTIONS(.kernel_limit = kernel_limit, .memory_limit = 1 << 20));
}

static const char *const built_for[][2] = {{"gfx90a", "gfx90a"},
                                           {"gfx90a:xnack-", "gfx90a:xnack-"},
                                           {"gfx90a:xnack+", "gfx90a:sramecc+:xnack-"},
                                           {"gfx908", "gfx90a:sramecc+:xnack-"}};

START_TEST(cached_code_serves_the_device_if_its_features_allow) {
  open_on("gfx90a:sramecc+:xnack-", 0);
  COMPILED(.text = STORE_VALUE, .target = built_for[_i][0], .params = KILN_LIST("VALUE"));
  ck_assert_str_eq(
      kiln_kernel_code(GOT(.text = STORE_VALUE, .params = KILN_LIST("VALUE")))->entry->target,
      built_for[_i][1]);
  assert_lacks(read_file("/proc/self/maps", nullptr), "libamdhip64.so.5");
}
END_TEST

START_TEST(asking_again_gives_the_same_kernel_until_something_changes) {
  char text[] = "#define VALUE 1000\n" STORE_VALUE;
  open_on("gfx90a", 0);
  kiln_kernel *first = GOT(.text = text);
  ck_assert_ptr_eq(GOT(.text = text), first);
  ck_assert_uint_eq(stats().memory_hits, 1);
  *strchr(text, '1') = '2';
  ck_assert(code_has_constant(kiln_kernel_code(GOT(.text = text)), 2000));
  ck_assert(code_has_constant(kiln_kernel_code(first), 1000));
  kiln_kernel *others[] = {GOT(.text = text),
                           GOT(.text = text, .params = KILN_LIST("A")),
                           GOT(.text = text, .options = KILN_LIST("-O1")),
                           GOT(.text = text, .headers = KILN_HEADERS({"a.h", "1"})),
                           GOT(.text = text, .headers = KILN_HEADERS({"a.h", "2"})),
                           (setenv("SOURCE_DATE_EPOCH", "1", 1), GOT(.text = text))};
  for (int i = 0; i < LENGTH(others); i++)
    for (int j = 0; j < i; j++) ck_assert_ptr_ne(others[i], others[j]);

  for (unsigned value = 1000; value < 1002; value++) {
    write_file("value.h", format("#define VALUE %u\n", value));
    ck_assert(code_has_constant(kiln_kernel_code(GOT(.text = "#include <value.h>\n" STORE_VALUE,
                                                     .include = KILN_LIST("."))),
                                value));
  }
}
END_TEST

enum { VARIANTS = 12, LIMIT = 4 };
static const char *const variants[VARIANTS] = {"VALUE=0", "VALUE=1", "VALUE=2",  "VALUE=3",
                                               "VALUE=4", "VALUE=5", "VALUE=6",  "VALUE=7",
                                               "VALUE=8", "VALUE=9", "VALUE=10", "VALUE=11"};

static bool get_launch_release(int variant) {
  kiln_kernel *kernel =
      kiln_get(handle(),
               KILN_REQUEST(.text = STORE_VALUE, .params = KILN_LIST(variants[variant % VARIANTS])),
               nullptr);
  const bool launched =
      kiln_launch(kernel, KILN_LAUNCH(.items = {1}), KILN_ARGS((int *)nullptr), nullptr);
  kiln_release(kernel);
  return launched;
}

// Going round more variants than the limit, every request loads a module and unloads another.
START_TEST(a_hundred_thousand_loads_leave_memory_and_modules_bounded) {
  open_on("gfx90a", LIMIT);
  kiln_kernel *held = GOT(.text = STORE_VALUE, .params = KILN_LIST("VALUE=99"));
  size_t settled = 0;
  bool bounded = true;
  for (int i = 0; i < 100000 && bounded; i++) {
    if (i == 1000) settled = mallinfo2().uordblks;
    bounded = get_launch_release(i) && stand_in_modules() <= LIMIT + 2;
  }
  ck_assert(bounded);
  ck_assert_uint_le(mallinfo2().uordblks, settled + 100000);
  ck_assert_uint_gt(stats().memory_hits, 99000);
  ck_assert_int_eq((long)stats().modules_loaded, stand_in_modules());
  launch(held, KILN_LAUNCH(.items = {1}), KILN_ARGS((int *)nullptr));
}
END_TEST

enum { THREADS = 8, ROUNDS = 2000 };

static void *launch_many(void *user) {
  const int index = *(int *)user;
  bool right = kiln_use_device(handle(), index % 2, nullptr);
  for (int round = 0; right && round < ROUNDS; round++)
    right =
        get_launch_release((index + round / 3) % 6) && stand_in_last_launch()->device == index % 2;
  return right ? user : nullptr;
}

START_TEST(threads_on_two_devices_share_a_handle) {
  pthread_t threads[THREADS];
  int indices[THREADS];
  open_on("gfx90a,gfx90a", LIMIT);
  for (int i = 0; i < THREADS; i++) {
    indices[i] = i;
    ck_assert_int_eq(pthread_create(&threads[i], nullptr, launch_many, &indices[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) {
    void *right = nullptr;
    pthread_join(threads[i], &right);
    ck_assert_ptr_nonnull(right);
  }
  ck_assert_int_eq(stand_in_launches(), (long)THREADS * ROUNDS);
  ck_assert_uint_eq(stats().compiles, 6);
}
END_TEST

static outcome run_on(const char *devices, const char *const *command) {
  setenv("STAND_IN_DEVICES", devices, 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  setenv("LD_PRELOAD", KILN_STAND_IN, 1);
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
  return run_program(command);
}

#define RUN_SAXPY(devices, ...)                                                                    \
  run_on(devices, KILN_LIST(KILN_TOOL, "run", BUNDLED_MANIFEST, "saxpy", __VA_ARGS__))

START_TEST(the_tool_runs_a_kernel_or_says_why_not) {
  assert_contains(RUN_SAXPY("gfx90a", "-an=1000000", "-DBLOCK=64").out,
                  "1000.0 us\nbandwidth    8 GB/s");
  assert_contains(RUN_SAXPY("gfx90a,gfx1030", "-an=10", "--device=1", "--json").out,
                  "\"target\": \"gfx1030\"");
  const outcome without = RUN_SAXPY("", nullptr);
  assert_contains(without.err, "there is no GPU");
  ck_assert_int_eq(without.status, 1);
  assert_contains(RUN_SAXPY("gfx90a", "-am=1").err, "its scalars: a, n");
  assert_contains(RUN_SAXPY("gfx90a", "-aa=two").err, "argument a: 'two' is not a number");
  assert_contains(RUN_SAXPY("gfx90a", "-an=1 << 31").err, "does not fit in int");
  assert_contains(RUN_SAXPY("gfx90a", "-an=1 << 30").err, "out of memory");
  assert_contains(run_on("gfx90a,gfx1030", KILN_LIST(KILN_TOOL, "doctor")).out,
                  "1: Stand-in 1, gfx1030, 4 compute units");
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(cached_code_serves_the_device_if_its_features_allow, built_for);
  ADD(asking_again_gives_the_same_kernel_until_something_changes);
  ADD(a_hundred_thousand_loads_leave_memory_and_modules_bounded);
  ADD(threads_on_two_devices_share_a_handle);
  ADD(the_tool_runs_a_kernel_or_says_why_not);
}
