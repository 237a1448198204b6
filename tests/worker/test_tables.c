#include "support/compiling.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

// Links one of the toolchain's headers, or a folder of them, into "include". Its whole include
// folder would bring another system's C library along.
static bool borrow(const char *name) {
  const char *libraries = dirname(format("%s", hiprtc_path));
  for (const char *const *above = KILN_LIST("..", "../.."); *above; above++) {
    const char *path = format("%s/%s/include/%s", libraries, *above, name);
    if (access(path, R_OK) == 0) return symlink(path, format("include/%s", name)) == 0;
  }
  return false;
}

START_TEST(the_tables_agree_with_the_toolchains_headers) {
  ck_assert_int_eq(mkdir("include", 0700), 0);
  ck_assert_msg(borrow("amd_comgr") || borrow("amd_comgr.h"), "COMgr's header is not installed");
  const outcome checked =
      RUN(KILN_CXX_COMPILER, "-std=c++23", "-fsyntax-only", "-Iinclude", "-I", SOURCE_PATH("src"),
          SOURCE_PATH("tests/worker/tables.cpp"), borrow("hip") ? "-DWITH_HIP_HEADERS" : nullptr);
  ck_assert_msg(checked.status == 0, "%.2000s", checked.err);
}
END_TEST

void tests(TCase *all) { ADD(the_tables_agree_with_the_toolchains_headers); }
