// What HIPRTC's built-in header does with a macro's name. Each name may be followed by anything
// that is not part of an identifier.
#pragma once

#include <stdbool.h>

#define BUILTIN_HEADER_NAME "hiprtc_runtime.h"

// In an #if or its like.
bool builtin_header_tests(const char *name);
// By #define or #undef.
bool builtin_header_sets(const char *name);
bool builtin_header_mentions(const char *name);
