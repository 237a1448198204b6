// Parameters, each held as "NAME=VALUE".
#pragma once

#include "base/text.h"

enum { PARAM_COUNT_LIMIT = 4096 };

const char *param_value(const char *param);
// Checks that the name is an identifier and that the value stays inside its own macro.
bool param_check(const char *param, kiln_error **error);

// Finds a parameter by a name that need not end in NUL.
const char **params_find(strings params, const char *name, size_t name_size);
void params_reject_unknown(strings params, const char *name, size_t name_size, kiln_error **error);
void params_sort(strings params);

// Replaces each {NAME} in an entry point by that parameter's value, and adds the parameter to
// `used`. An unknown {NAME} is an error unless it follows a type, as in C++'s int{N}.
const char *params_substitute(arena *memory, strings params, const char *entry_point, strings *used,
                              kiln_error **error);
