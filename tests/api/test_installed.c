// Programs built against an installed copy, with every warning an error.
#include "support/compiling.h"

#include <unistd.h>

// Each is built in the oldest standard that the public header allows, and in the newest.
#define IN_C(...)                                                                                  \
  {KILN_C_COMPILER, "-std=c11", __VA_ARGS__}, { KILN_C_COMPILER, "-std=c23", __VA_ARGS__ }
#define IN_CXX(...)                                                                                \
  {KILN_CXX_COMPILER, "-std=c++17", __VA_ARGS__}, { KILN_CXX_COMPILER, "-std=c++23", __VA_ARGS__ }

static const struct {
  const char *compiler, *standard, *source, *output;
} programs[] = {IN_C(SOURCE_PATH("examples/compile.c"), "scale<float>: _Z5scaleIfEvPT_i"),
                IN_CXX(SOURCE_PATH("tests/api/from_cpp.cpp"), "_Z1kIiEvPT_\n1 failed\n"),
                // The stand-in runs no kernel, so these show only that every call succeeded.
                IN_C(SOURCE_PATH("examples/launch.c"), "1 ... 4\n"),
                IN_CXX(SOURCE_PATH("examples/launch.cpp"), "\n")};

static const char *output_of(outcome ran) {
  ck_assert_msg(ran.status == 0, "%.2000s", ran.err);
  return ran.out;
}

START_TEST(a_program_builds_and_runs_against_a_moved_install) {
  output_of(RUN(KILN_CMAKE, "--install", KILN_BUILD_DIR, "--prefix", "first"));
  ck_assert_int_eq(rename("first", "moved"), 0);
  output_of(RUN(programs[_i].compiler, programs[_i].standard, "-Wall", "-Wextra", "-Wpedantic",
                "-Werror", KILN_SANITIZE_FLAG, programs[_i].source, "-Imoved/include",
                ("-Lmoved/" KILN_LIBDIR), "-lkiln", ("-Wl,-rpath,$ORIGIN/moved/" KILN_LIBDIR), "-o",
                "program"));
  ck_assert_int_eq(symlink(SOURCE_PATH("config"), "config"), 0);
  setenv("STAND_IN_DEVICES", "gfx90a", 1);
  setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
  assert_contains(output_of(RUN("env", ("LD_PRELOAD=" KILN_STAND_IN), "./program")),
                  programs[_i].output);
  assert_contains(output_of(RUN("moved/bin/kiln", "doctor")),
                  "/moved/" KILN_LIBDIR "/kiln/kiln-worker");
}
END_TEST

START_TEST(a_library_loaded_by_a_relative_path_finds_its_worker_after_a_chdir) {
  write_file("main.c", "#include <kiln/kiln.h>\n#include <unistd.h>\nint main(void) {\n"
                       "  kiln *k = chdir(\"/\") ? NULL : kiln_open(NULL, NULL);\n"
                       "  const kiln_code *code = kiln_compile(k, KILN_REQUEST(.text = \"\", .name "
                       "= \"k.s\", .target = \"gfx90a\"), NULL);\n"
                       "  kiln_code_free(code);\n  kiln_close(k);\n  return !code;\n}\n");
  ck_assert_int_eq(symlink(KILN_BUILD_DIR "/lib", "lib"), 0);
  output_of(RUN(KILN_C_COMPILER, KILN_SANITIZE_FLAG, "main.c", "-I", SOURCE_PATH("include"),
                "-Llib", "-lkiln"));
  output_of(RUN("env", "LD_LIBRARY_PATH=lib", "./a.out"));
}
END_TEST

static const char *const shown[][2] = {
    {SOURCE_PATH("examples/launch.c"), SOURCE_PATH("README.md")},
    {SOURCE_PATH("examples/launch.cpp"), SOURCE_PATH("docs/launching.md")},
    {SOURCE_PATH("examples/compile.c"), SOURCE_PATH("docs/library.md")}};

START_TEST(the_manual_shows_the_examples) {
  assert_contains(read_file(shown[_i][1], nullptr),
                  strstr(read_file(shown[_i][0], nullptr), "#include"));
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(a_program_builds_and_runs_against_a_moved_install, programs);
  ADD(a_library_loaded_by_a_relative_path_finds_its_worker_after_a_chdir);
  ADD_FOR_EACH(the_manual_shows_the_examples, shown);
}
