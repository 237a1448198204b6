// C's integer expressions over parameters, in 64 bits. Overflow is an error.
#pragma once

#include "base/text.h"

enum { EXPRESSION_DEPTH_LIMIT = 200 };

// `params` holds "NAME=VALUE". A value that the expression reads must itself be an expression
// without names.
bool expression_evaluate(const char *text, strings params, int64_t *value, kiln_error **error);
// Checks the syntax and the names, and evaluates nothing.
bool expression_check(const char *text, strings params, kiln_error **error);
