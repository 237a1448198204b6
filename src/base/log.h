// Messages for whoever asked for them: the application's callback, or $KILN_LOG.
#pragma once

#include "base/error.h"

typedef struct logger {
  int level; // the most detailed kiln_log_level that is passed on; 0 for none
  void (*write)(void *user, kiln_log_level level, const char *message);
  void *user;
} logger;

logger logger_from(const kiln_options *options);
PRINTF_LIKE(3) void log_at(const logger *log, kiln_log_level level, const char *format, ...);
