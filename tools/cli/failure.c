#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>

static json_t *json_of_failure(const char *text, const char *log) {
  return json_pack("{so so}", "error", json_of_text(text), "log", json_of_text(log));
}

json_t *json_of_error(const kiln_error *error) {
  return json_of_failure(kiln_error_text(error), kiln_error_log(error));
}

static void report(const command *call, const char *text, const char *log) {
  fputs("kiln: ", stderr);
  print_text(stderr, text);
  fputc('\n', stderr);
  if (call->json) print_json(json_of_failure(text, log));
}

int fail(const command *call, int status, const char *format, ...) {
  char *text = nullptr;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (size < 0) return status;
  report(call, text, "");
  free(text);
  return status;
}

int fail_with(const command *call, kiln_error **error) {
  const int status = kiln_error_status(*error) == KILN_ERROR_INPUT ? EXIT_USAGE : EXIT_FAILED;
  report(call, kiln_error_text(*error), kiln_error_log(*error));
  kiln_error_clear(error);
  return status;
}
