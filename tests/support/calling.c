#include "support/calling.h"

#include <stdarg.h>
#include <unistd.h>

void script(const char *pattern, ...) {
  char line[4096];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(line, sizeof line, pattern, arguments);
  va_end(arguments);
  for (char *bar; (bar = strchr(line, '|'));) *bar = '\t';
  FILE *file = fopen("script", "a");
  require(file && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0, "script");
}

void clear_script(void) { unlink("script"); }

outcome run_script(const char *const *launcher, const char *program, const char *version) {
  const outcome ran = run_program(concatenated(concatenated(launcher, loader_for(hiprtc_path)),
                                               KILN_LIST(program, "script", hiprtc_path, version)));
  ck_assert_msg(ran.status == 0, "status %d: %.1500s", ran.status, ran.err);
  return ran;
}

// The vendor's libraries leak.
const char *const *sanitizer_launcher(void) {
  return concatenated(
      KILN_LIST("env", "-u", "KILN_ROCM"),
      *KILN_SANITIZER
          ? KILN_LIST(
                ("LD_PRELOAD=" KILN_SANITIZER),
                "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0")
          : nullptr);
}

served serve_script_with(const char *program, const char *version) {
  const outcome ran =
      run_script(concatenated(sanitizer_launcher(), KILN_LIST(KILN_TOOL, "exec", "--json", "--")),
                 program, version);
  json_t *totals = json_from(ran, 0);
  return (served){ran.err, number_at(totals, "hits"), number_at(totals, "misses"),
                  number_at(totals, "failed"), number_at(totals, "passed")};
}

served serve_script(void) { return serve_script_with(KILN_HIPRTC_CALLS, nullptr); }
