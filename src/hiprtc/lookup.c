// The C library tells from the return address who is asking, which RTLD_NEXT and RTLD_DEFAULT
// depend on. So other lookups leave by a tail call, and this file is always built optimised.
#include "hiprtc/lookup.h"

#include "hiprtc/vendor.h"

#include <dlfcn.h>
#include <stdatomic.h>

typedef void *lookup(void *library, const char *name);

void *older_dlvsym(void *library, const char *name, const char *version);
__asm__(".symver older_dlvsym, dlvsym@GLIBC_2.2.5");

static lookup *real_dlsym(void) {
  static _Atomic(lookup *) known;
  lookup *found = known;
  if (found) return found;
  *(void **)&found = older_dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  known = found;
  return found;
}

void *lookup_really(void *library, const char *name) { return real_dlsym()(library, name); }

// Calls nothing, since a sanitizer looks up strcmp and its like before they work.
static bool asks_for_hiprtc(const void *library, const char *name) {
  if (library == RTLD_DEFAULT || library == RTLD_NEXT) return false;
  for (const char *wanted = "hiprtc"; *wanted; wanted++)
    if (*name++ != *wanted) return false;
  return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] void *dlsym(void *library, const char *name) {
  if (asks_for_hiprtc(library, name))
    return vendor_stand_in_for(name, lookup_really(library, name));
  return real_dlsym()(library, name);
}

[[gnu::visibility("default")]] void *dlvsym(void *library, const char *name, const char *version) {
  if (asks_for_hiprtc(library, name))
    return vendor_stand_in_for(name, older_dlvsym(library, name, version));
  return older_dlvsym(library, name, version);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
