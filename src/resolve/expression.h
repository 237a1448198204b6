// C's integer expressions over parameters, in 64 bits. Overflow is an error.
#pragma once

#include "base/text.h"

enum { EXPRESSION_DEPTH_LIMIT = 200 };

typedef struct named_number {
  const char *name;
  int64_t value;
} named_number;

// What an expression can name.
typedef struct scope {
  strings params;
  VECTOR(const named_number) numbers;
} scope;

// Allocates nothing unless it fails. `params` holds "NAME=VALUE". A value that the expression reads
// must itself be an expression without names.
bool expression_evaluate(const char *text, const scope *names, int64_t *value, kiln_error **error);
// Checks the syntax and the names, and evaluates nothing.
bool expression_check(const char *text, const scope *names, kiln_error **error);
