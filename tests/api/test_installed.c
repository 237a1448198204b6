// Programs built against an installed copy, with every warning an error.
#include "support/compiling.h"

static const struct {
  const char *compiler, *standard, *source, *output;
} programs[] = {{KILN_C_COMPILER, "-std=c11", SOURCE_PATH("examples/compile.c"),
                 "scale<float>: _Z5scaleIfEvPT_i"},
                {KILN_CXX_COMPILER, "-std=c++17", SOURCE_PATH("tests/api/from_cpp.cpp"),
                 "_Z1kIiEvPT_\n1 failed\n"}};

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
  assert_contains(output_of(RUN("./program")), programs[_i].output);
  assert_contains(output_of(RUN("moved/bin/kiln", "doctor")),
                  "/moved/" KILN_LIBDIR "/kiln/kiln-worker");
}
END_TEST

START_TEST(the_readme_shows_the_example) {
  const char *example = strstr(read_file(SOURCE_PATH("examples/compile.c"), NULL), "#include");
  assert_contains(read_file(SOURCE_PATH("README.md"), NULL), example);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(a_program_builds_and_runs_against_a_moved_install, programs);
  ADD(the_readme_shows_the_example);
}
