#include "store/fault.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void fault_set(kiln_error **error, kiln_fault fault, const char *format, ...) {
  if (*error) return;
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  error_set(error, KILN_ERROR_SYSTEM, "%s", message);
  error_set_detail(*error, (int)fault + 1);
}

kiln_fault fault_of(const kiln_error *error) {
  return error_detail(error) ? (kiln_fault)(error_detail(error) - 1) : KILN_FAULT_OTHER;
}
