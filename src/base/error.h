// Errors as values. Inside the library `error` is never NULL, and the first error set stays.
#pragma once

#include "kiln/kiln.h"

#define PRINTF_LIKE(format_at) [[gnu::format(printf, (format_at), (format_at) + 1)]]

// Cold, so that the paths that fail stay out of the way of those that do not.
[[gnu::cold]]
PRINTF_LIKE(3) void error_set(kiln_error **error, kiln_status status, const char *format, ...);
void error_set_no_memory(kiln_error **error);

// For `return FAIL(error, ...)` in a function that returns bool.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_NO_MEMORY(error) (error_set_no_memory(error), false)

// Puts "CONTEXT: " before the message.
PRINTF_LIKE(2) void error_add_context(kiln_error **error, const char *format, ...);
// Replaces the compiler's log, which follows the message.
void error_set_log(kiln_error **error, const char *log);
// A finer cause than the status, for the code that set the error. It starts as 0.
void error_set_detail(kiln_error *error, int detail);
int error_detail(const kiln_error *error);
// The length of the text without the log.
size_t error_message_size(const kiln_error *error);
// Gives `from` to the caller's `to`, which may be NULL or already set.
void error_move(kiln_error **to, kiln_error *from);
