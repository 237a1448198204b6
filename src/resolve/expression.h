// C's integer expressions over parameters and arguments, in 64 bits. Overflow is an error.
#pragma once

#include "base/text.h"

enum { EXPRESSION_DEPTH_LIMIT = 200, EXPRESSION_SIZE_LIMIT = 4096 };

// What an expression can name.
typedef struct scope {
  strings params;    // "NAME=VALUE", where a value that is read must be an expression without names
  strings arguments; // whose values come later, by index; "" for one that cannot be named
} scope;

typedef struct expression expression;

typedef struct formula {
  const char *text;
  const expression *root;
} formula;

// Checks the syntax and the names. The text and the parameters must outlive the result.
formula expression_parse(arena *memory, const char *text, const scope *names, kiln_error **error);
// Allocates nothing unless it fails.
bool expression_run(const formula *parsed, const int64_t *arguments, int64_t *value,
                    kiln_error **error);
// Both at once, for an expression without arguments.
bool expression_evaluate(const char *text, strings params, int64_t *value, kiln_error **error);
