// The HIPRTC that the program would have used. It is chosen once, and then stays loaded.
#pragma once

#include "hiprtc/api.h"

#include <limits.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define VENDOR_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);

typedef struct vendor {
  char path[PATH_MAX];
  bool heeds_spaces; // in the name expressions that it is asked to lower
  DROP_IN_FUNCTIONS(VENDOR_FUNCTION)
  DROP_IN_LATER_FUNCTIONS(VENDOR_FUNCTION) // may be NULL
} vendor;

// The one that the program has loaded or would load, or NULL. `caller` is an address in its code.
const vendor *vendor_of(const void *caller);
// That, or else the one at `path`.
const vendor *vendor_adopt(const char *path);
// What the program is to get for a function that it has looked up: the drop-in's, unless `real`
// is NULL or of a second toolchain.
void *vendor_stand_in_for(const char *name, void *real);
