#include "support/suite.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SKIPPED = 77, TIMEOUT_SECONDS = 300 };

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line) {
  ck_assert_msg(text && (strstr(text, part) != nullptr) == wanted,
                "%s:%d: \"%s\" is %s \"%.1500s\"", file, line, part, wanted ? "not in" : "in",
                text ? text : "(null)");
}

void assert_no_error(const kiln_error *error) {
  ck_assert_msg(!error, "%.1500s", kiln_error_text(error));
}

void assert_error(kiln_error **error, kiln_status status, const char *part) {
  assert_contains(kiln_error_text(*error), part);
  ck_assert_int_eq(kiln_error_status(*error), status);
  kiln_error_clear(error);
}

const char *joined(const char *const *list) {
  const char *text = "";
  for (const char *const *item = list; item && *item; item++)
    text = format("%s%s%s", text, item == list ? "" : " ", *item);
  return text;
}

static int keep_number(void *user, int count, char **values, char **names) {
  (void)names;
  *(long *)user = count && values[0] ? strtol(values[0], nullptr, 10) : 0;
  return 0;
}

long query_cache(const char *sql) {
  sqlite3 *connection = nullptr;
  long number = 0;
  ck_assert_int_eq(sqlite3_open("cache/kiln.db", &connection), SQLITE_OK);
  sqlite3_busy_timeout(connection, 10000);
  ck_assert_msg(sqlite3_exec(connection, sql, keep_number, &number, nullptr) == SQLITE_OK, "%s",
                sqlite3_errmsg(connection));
  sqlite3_close(connection);
  return number;
}

unsigned random_below(unsigned limit) {
  static unsigned short seed[3] = {1, 2, 3};
  return (unsigned)nrand48(seed) % limit;
}

static const char *suite_folder;

static void enter_new_folder(void) {
  const char *folder = mkdtemp(format("%s/XXXXXX", suite_folder));
  require(folder && chdir(folder) == 0 && mkdir("tmp", 0700) == 0, "no folder for the test");
  setenv("KILN_CACHE_DIR", format("%s/cache", folder), 1);
  setenv("TMPDIR", format("%s/tmp", folder), 1);
}

static int run_tests(const char *name) {
  const char *reason = prepare_suite();
  if (reason) {
    printf("%s: skipped: %s\n", name, reason);
    return SKIPPED;
  }
  Suite *suite = suite_create(name);
  TCase *all = tcase_create("all");
  tcase_set_timeout(all, TIMEOUT_SECONDS);
  tcase_add_checked_fixture(all, enter_new_folder, nullptr);
  tests(all);
  suite_add_tcase(suite, all);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  const int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed != 0;
}

int main(int argc, char **argv) {
  (void)argc;
  const char *const *unwanted =
      KILN_LIST("KILN_LOG", "KILN_PACKS", "KILN_STRICT", "KILN_REMOTE", "KILN_CACHE_LIMIT",
                "KILN_WORKER_MEMORY", "KILN_TARGET_RULES", "CPATH", "C_INCLUDE_PATH",
                "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH");
  for (; *unwanted; unwanted++) unsetenv(*unwanted);
  setenv("AMD_COMGR_CACHE", "0", 1);
  suite_folder = make_temporary_folder();
  enter_new_folder();
  const int status = run_tests(strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : argv[0]);
  remove_folder(suite_folder);
  return status;
}
