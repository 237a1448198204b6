// The same seeded calls, made to HIPRTC and to the drop-in: on a miss, and again on a hit.
#include "support/calling.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRAMS = 10, SEEDS = 3 };

static const char source[] =
    "#include \"given.h\"\n"
    "#if __has_include(<on_disk.h>)\n#include <on_disk.h>\n#else\n#define ON_DISK 1\n#endif\n"
    "#ifndef SCALE\n#define SCALE 2\n#endif\n"
    "#ifdef BROKEN\n#error broken\n#endif\n"
    "#ifdef NOISY\n#warning noisy\n#endif\n"
    "static __device__ int never_used() { return 1; }\n"
    "__device__ int counter;\n"
    "namespace ops {\n__constant__ float table[4] = {1, 2, 3, 4};\n"
    "template <class U, int COUNT> __global__ void fill(U *p) {\n"
    "  for (int i = 0; i < COUNT; i++) p[i] = table[i & 3] * SCALE + counter + GIVEN;\n}\n}\n"
    "__global__ void plain(float *p) { *p = sinf(*p) / ON_DISK + __INCLUDE_LEVEL__ + __LINE__; }\n"
    "extern \"C\" __global__ void k(int *p) { *p = __shfl(*p, SCALE) + warpSize; }\n";

static const char *const expressions[] = {"ops::fill<float, 3>",
                                          "ops::fill<int,4>",
                                          "ops::fill<int64_t, 1>",
                                          "&counter",
                                          "&ops::table",
                                          "plain",
                                          "&k"};
static const char *const asked_only[] = {
    "ops::fill<float,3>", "&plain", "counter", "k", "absent", "(k)"};
static const char *const targets[] = {GFX90A, "--gpu-architecture=gfx1030",
                                      GFX90A ":sramecc+:xnack-"};
static const char *const options[] = {"-DSCALE=5",
                                      "-D|SCALE=7",
                                      "-USCALE",
                                      "-DNDEBUG",
                                      "-DNOISY",
                                      "-Iinclude",
                                      "-I|include",
                                      "--include-directory=include",
                                      "-include|include/on_disk.h",
                                      "-O1",
                                      "-O0",
                                      "-ffast-math",
                                      "-std=c++17",
                                      "-mwavefrontsize64",
                                      "-mcumode",
                                      "-mllvm|-amdgpu-early-inline-all=true",
                                      "-hip-pch",
                                      "",
                                      "-Wall",
                                      "-fgpu-rdc",
                                      "-DBROKEN",
                                      "--nonsense"};

#define ANY(choices) ((choices)[random_below(LENGTH(choices))])

static void look_at(int n, const char *stage) {
  script("code|%d|out/%d-%s.co", n, n, stage);
  script("bitcode|%d|out/%d.bc", n, n);
  script("log|%d|out/%d.log", n, n);
  for (int i = 0; i < LENGTH(expressions); i++) script("lowered|%d|%s", n, expressions[i]);
  for (int i = 0; i < LENGTH(asked_only); i++) script("lowered|%d|%s", n, asked_only[i]);
}

// HIPRTC orders several instances at random, so a program has at most one.
static void add_program(int n) {
  script("create|%d|%s|source|given.h|%s", n,
         ANY(((const char *[]){"-", "", "a.cu", "two words.hip"})),
         ANY(((const char *[]){"one", "one|given.h|two", "two|/unused/x.h|one"})));
  const unsigned instance = random_below(4);
  for (unsigned i = 0; i < LENGTH(expressions); i++)
    if (i < 3 ? i == instance : random_below(2)) script("name|%d|%s", n, expressions[i]);
  if (!random_below(3)) look_at(n, "before");
  if (!random_below(3)) script("invalid|%d", n);
  const char *chosen = "";
  for (unsigned count = random_below(4); count > 0; count--)
    chosen = format("%s|%s", chosen, ANY(options));
  script("compile|%d%s|%s", n, chosen, ANY(targets));
  if (!random_below(3)) script("name|%d|late", n);
  if (!random_below(10)) script("compile|%d|" GFX90A, n);
  look_at(n, "after");
  if (random_below(2)) script("destroy|%d", n);
}

static void assert_same_lines(const char *expected, const char *actual) {
  for (size_t size; *expected || *actual; expected += size, actual += size) {
    size = strcspn(expected, "\n") + 1;
    ck_assert_msg(strncmp(expected, actual, size) == 0, "HIPRTC: %.*skiln:   %.*s", (int)size,
                  expected, (int)strcspn(actual, "\n"), actual);
  }
}

static int compare_code(void) {
  int compared = 0;
  for (int n = 0; n < PROGRAMS; n++) {
    size_t size = 0;
    const char *expected = read_file(format("expected/%d-after.co", n), &size);
    if (size)
      assert_same_machine_code(expected, read_file(format("out/%d-after.co", n), nullptr),
                               format("program %d", n));
    compared += size > 0;
  }
  return compared;
}

START_TEST(seeded_calls_give_the_same_results_and_code) {
  write_file("source", source);
  write_file("one", "#define GIVEN 1\n");
  write_file("two", "#define GIVEN 2\n");
  write_file("include/on_disk.h", "#define ON_DISK 3\n");
  for (int skipped = 0; skipped <= _i; skipped++) {
    clear_script();
    script("describe");
    for (int n = 0; n < PROGRAMS; n++) add_program(n);
  }
  ck_assert_int_eq(mkdir("out", 0700), 0);
  const char *expected = run_script(nullptr, KILN_HIPRTC_CALLS, nullptr).out;
  ck_assert(rename("out", "expected") == 0 && mkdir("out", 0700) == 0);

  const served first = serve_script();
  assert_same_lines(expected, first.transcript);
  ck_assert_int_gt(compare_code(), 2);
  ck_assert_int_eq(first.hits + first.misses + first.failed, PROGRAMS);
  const served second = serve_script();
  assert_same_lines(expected, second.transcript);
  compare_code();
  ck_assert_int_eq(second.hits, first.hits + first.misses);
}
END_TEST

// ROCm 5.2 has neither call, and so compares only the compiles.
START_TEST(bitcode_links_to_the_same_code) {
  write_file(
      "callee",
      "static __device__ int hidden = 3;\n__device__ int twice(int x) { return hidden++ * x; }\n");
  write_file("caller", "static __device__ int hidden = 4;\n__device__ int twice(int);\n"
                       "extern \"C\" __global__ void k(int *p) { *p = twice(*p) + hidden++; }\n");
  // HIPRTC links for the device of whatever is loaded under this name.
  ck_assert_int_eq(RUN(KILN_C_COMPILER, "-shared",
                       "-Wl,-soname,libamdhip64.so,--no-as-needed,--disable-new-dtags",
                       KILN_STAND_IN, format("-Wl,-rpath,%s", dirname(format(KILN_STAND_IN))), "-o",
                       "runtime.so")
                       .status,
                   0);
  setenv("HIPRTC_CALLS_RUNTIME", "./runtime.so", 1);
  setenv("STAND_IN_DEVICES", "gfx90a", 1);
  for (int round = 0; round < 2; round++) {
    clear_script();
    EACH_TEXT(unit, "callee", "caller") {
      script("create|0|-|%s", *unit);
      script("compile|0|" GFX90A "|-fgpu-rdc|-DROUND=%d", round);
      script("bitcode|0|%s.bc", *unit);
    }
    script("link|linked.co|callee.bc|caller.bc");
    const char *expected = run_script(sanitizer_launcher(), KILN_HIPRTC_CALLS, nullptr).out;
    const bool links = rename("linked.co", "expected.co") == 0;
    assert_same_lines(expected, serve_script().transcript);
    if (links)
      assert_same_machine_code(read_file("expected.co", nullptr), read_file("linked.co", nullptr),
                               "the linked code");
  }
}
END_TEST

void tests(TCase *all) {
  const char *seeds = getenv("KILN_TEST_SEEDS");
  tcase_add_loop_test(all, seeded_calls_give_the_same_results_and_code, 0,
                      seeds ? (int)strtol(seeds, nullptr, 10) : SEEDS);
  ADD(bitcode_links_to_the_same_code);
}
