// For the tests that run the tool.
#pragma once

#include "support/compiling.h"

#include <jansson.h>

#define KILN(...) RUN(KILN_TOOL, __VA_ARGS__)
#define SAXPY SOURCE_PATH("kernels-src/saxpy.hip")

// Checks that the output is exactly one JSON value.
json_t *json_from(outcome ran, int status);
const char *text_at(json_t *object, const char *key);
json_int_t number_at(json_t *object, const char *key);
