// One source of options: a target rule, a manifest's kernel or a request. Zero leaves a setting to
// the sources before it.
#pragma once

#include "resolve/document.h"

typedef struct settings {
  job_root folder; // where relative paths start; "" for the working directory
  const char *const *options, *const *include;
  kiln_compiler compiler;
  kiln_dialect dialect;
  unsigned wave;
  kiln_cu_mode cu_mode;
  kiln_inline early_inline;
  bound expected[MEASURE_COUNT];
} settings;

extern const char *const settings_keys[];

// Refuses two arguments given as one, such as "-mllvm -x".
bool settings_check_option(const char *option, kiln_error **error);
// Reads the members whose keys are in settings_keys and passes over the others.
settings settings_from_members(document *in, members all);
bool settings_from_request(const kiln_request *request, settings *out, kiln_error **error);
