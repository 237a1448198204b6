#include "base/log.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static void write_to_stderr(void *user, kiln_log_level level, const char *message) {
  (void)user;
  fprintf(stderr, "kiln: %s%s\n", level == KILN_LOG_WARNING ? "warning: " : "", message);
}

static int level_named(const char *name) {
  static const char *const levels[] = {"off", "warning", "info", "debug"};
  for (size_t level = 0; level < COUNT_OF(levels); level++)
    if (strcasecmp(name, levels[level]) == 0) return (int)level;
  return -1;
}

logger logger_from(const kiln_options *options) {
  logger log = {options->on_log ? KILN_LOG_WARNING : 0,
                options->on_log ? options->on_log : write_to_stderr, options->user};
  const char *asked = environment_value("KILN_LOG");
  if (!asked) return log;
  log.level = level_named(asked);
  if (log.level >= 0) return log;
  log.level = KILN_LOG_WARNING;
  log_at(&log, KILN_LOG_WARNING, "KILN_LOG is '%s'; it takes off, warning, info or debug", asked);
  return log;
}

void log_at(const logger *log, kiln_log_level level, const char *format, ...) {
  if ((int)level > log->level) return;
  char *message = nullptr;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&message, format, arguments);
  va_end(arguments);
  if (size < 0) return;
  log->write(log->user, level, message);
  free(message);
}
