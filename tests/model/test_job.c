#include "support/units.h"

#include <unistd.h>

static bool same_hash(const job *a, const job *b) { return digest_equal(&a->hash, &b->hash); }

START_TEST(all_that_can_change_the_output_changes_the_hash) {
  const job *jobs[] = {RESOLVED(.text = "source"),
                       RESOLVED(.text = "source "),
                       RESOLVED(.name = "other.hip"),
                       RESOLVED(.name = "source.hip", .language = KILN_LANGUAGE_OPENCL),
                       RESOLVED(.headers = KILN_HEADERS({"a.h", "1"})),
                       RESOLVED(.headers = KILN_HEADERS({"a.h", "2"})),
                       RESOLVED(.headers = KILN_HEADERS({"b.h", "1"})),
                       RESOLVED(.target = "gfx90a:xnack+"),
                       RESOLVED(.target = "gfx90a:xnack-"),
                       RESOLVED(.target = "gfx1030"),
                       RESOLVED(.target = "gfx1030", .wave = 64),
                       RESOLVED(.params = KILN_LIST("A=1")),
                       RESOLVED(.params = KILN_LIST("A=2")),
                       RESOLVED(.params = KILN_LIST("A=1 B=2")),
                       RESOLVED(.params = KILN_LIST("A=1", "B=2")),
                       RESOLVED(.entries = KILN_LIST("k<int>")),
                       RESOLVED(.include = KILN_LIST("a")),
                       RESOLVED(.options = KILN_LIST("-DA=1")),
                       RESOLVED(.options = KILN_LIST("-O1", "-O2")),
                       RESOLVED(.options = KILN_LIST("-O2", "-O1")),
                       RESOLVED(.compiler = KILN_COMPILER_COMGR),
                       RESOLVED(.dialect = KILN_DIALECT_HIPRTC),
                       RESOLVED(.cu_mode = KILN_CU_MODE_ON),
                       RESOLVED(.early_inline = KILN_INLINE_ALWAYS),
                       RESOLVED(.early_inline = KILN_INLINE_IF_NEEDED)};
  for (int i = 0; i < LENGTH(jobs); i++)
    for (int j = 0; j < i; j++) ck_assert_msg(!same_hash(jobs[i], jobs[j]), "%d equals %d", i, j);
}
END_TEST

static const char *const variables[] = {"HIPRTC_COMPILE_OPTIONS_APPEND",
                                        "HIPRTC_LINK_OPTIONS_APPEND",
                                        "GPU_ENABLE_WGP_MODE",
                                        "AMD_COMGR_DRIVER_OPTIONS_APPEND",
                                        "LLVM_PATH",
                                        "CPATH",
                                        "CPLUS_INCLUDE_PATH"};

START_TEST(the_toolchains_variables_change_the_hash) {
  unsetenv(variables[_i]);
  const job *before = RESOLVED(.text = "x");
  setenv(variables[_i], "0", 1);
  ck_assert(!same_hash(before, RESOLVED(.text = "x")));
}
END_TEST

START_TEST(spelling_and_place_leave_the_hash_alone) {
  ck_assert(same_hash(RESOLVED(.params = KILN_LIST("A=1", "B=2")),
                      RESOLVED(.params = KILN_LIST("B=9", "A", "B=2"))));
  ck_assert(same_hash(RESOLVED(.headers = KILN_HEADERS({"a", "1"}, {"b", "2"})),
                      RESOLVED(.headers = KILN_HEADERS({"b", "2"}, {"a", "1"}))));
  ck_assert(same_hash(RESOLVED(.text = "x"),
                      RESOLVED(.text = "\xEF\xBB\xBFx", .entries = KILN_LIST("ops::k"), .wave = 64,
                               .timeout_seconds = 5)));
  write_file("one/k.hip", "x");
  write_file("two/k.hip", "x");
  const job *one = RESOLVED(.file = "one/k.hip", .options = KILN_LIST("-I", "one"));
  ck_assert_int_eq(chdir("two"), 0);
  ck_assert(same_hash(one, RESOLVED(.file = "k.hip", .options = KILN_LIST("-I."))));
}
END_TEST

START_TEST(aliases_lead_to_the_users_folders) {
  write_file("src/k.hip", "x");
  const job *made = RESOLVED(.file = "src/k.hip", .include = KILN_LIST("/abs/"));
  const char *log = "/.kiln/0/k.hip:2 /.kiln/1/a/b.h /.kiln/headers/m.h";
  ck_assert_str_eq(job_show_paths(made, test_memory, log), "src/k.hip:2 /abs/a/b.h m.h");
  ck_assert_str_eq(job_show_paths(nullptr, test_memory, log), "k.hip:2 a/b.h m.h");
  char real[PATH_MAX];
  ck_assert(job_real_path(made, "/.kiln/0/k.hip", real));
  ck_assert_str_eq(read_file(real, nullptr), "x");
  ck_assert(!job_real_path(made, "/.kiln/2/k.hip", real));
  ck_assert(!job_real_path(RESOLVED(.text = "x"), "/.kiln/0/etc/passwd", real));
}
END_TEST

void tests(TCase *all) {
  ADD(all_that_can_change_the_output_changes_the_hash);
  ADD_FOR_EACH(the_toolchains_variables_change_the_hash, variables);
  ADD(spelling_and_place_leave_the_hash_alone);
  ADD(aliases_lead_to_the_users_folders);
}
