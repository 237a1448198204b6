#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kiln_error {
  kiln_status status;
  size_t message_size;
  const char *text; // the message, then a line break and the log if there is one
  int detail;
};

static const char no_memory_text[] = "out of memory";
static const kiln_error no_memory = {KILN_ERROR_SYSTEM, sizeof no_memory_text - 1, no_memory_text};

static kiln_error *error_new(kiln_status status, const char *context, const char *message,
                             size_t message_size, const char *log) {
  const char *colon = *context ? ": " : "";
  const size_t lead_size = strlen(context) + strlen(colon) + message_size;
  size_t log_size = strlen(log);
  while (log_size && log[log_size - 1] == '\n') log_size--;
  const size_t room = lead_size + log_size + 2;
  kiln_error *error = malloc(sizeof *error + room);
  if (!error) return (kiln_error *)&no_memory;
  char *text = (char *)(error + 1);
  snprintf(text, room, "%s%s%.*s%s%.*s", context, colon, (int)message_size, message,
           log_size ? "\n" : "", (int)log_size, log);
  *error = (kiln_error){status, lead_size, text};
  return error;
}

static void error_rewrite(kiln_error **error, const char *context, const char *log) {
  kiln_error *old = *error;
  *error = error_new(old->status, context, old->text, old->message_size, log);
  kiln_error_clear(&old);
}

void error_set(kiln_error **error, kiln_status status, const char *format, ...) {
  if (*error) return;
  char *message = nullptr;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&message, format, arguments);
  va_end(arguments);
  if (size < 0) {
    error_set_no_memory(error);
    return;
  }
  *error = error_new(status, "", message, (size_t)size, "");
  free(message);
}

void error_set_no_memory(kiln_error **error) {
  if (!*error) *error = (kiln_error *)&no_memory;
}

void error_add_context(kiln_error **error, const char *format, ...) {
  if (!*error) return;
  char *context = nullptr;
  va_list arguments;
  va_start(arguments, format);
  const int size = vasprintf(&context, format, arguments);
  va_end(arguments);
  if (size < 0) return;
  error_rewrite(error, context, kiln_error_log(*error));
  free(context);
}

void error_set_log(kiln_error **error, const char *log) {
  if (*error) error_rewrite(error, "", log);
}

void error_set_detail(kiln_error *error, int detail) {
  if (error != &no_memory) error->detail = detail;
}

int error_detail(const kiln_error *error) { return error ? error->detail : 0; }

size_t error_message_size(const kiln_error *error) { return error->message_size; }

void error_move(kiln_error **to, kiln_error *from) {
  if (to && !*to)
    *to = from;
  else
    kiln_error_clear(&from);
}

kiln_status kiln_error_status(const kiln_error *error) { return error ? error->status : KILN_OK; }

const char *kiln_error_text(const kiln_error *error) { return error ? error->text : ""; }

const char *kiln_error_log(const kiln_error *error) {
  return error && error->text[error->message_size] ? error->text + error->message_size + 1 : "";
}

void kiln_error_clear(kiln_error **error) {
  if (!error) return;
  if (*error != &no_memory) free(*error);
  *error = nullptr;
}
