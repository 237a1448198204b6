#include "base/loaded.h"

#include "base/file.h"

#include <link.h>

typedef struct search {
  arena *memory;
  const char *const *prefixes;
  const char *found;
} search;

static int look_at(struct dl_phdr_info *object, size_t size, void *user) {
  (void)size;
  search *state = user;
  if (text_starts_any(path_name(object->dlpi_name), state->prefixes))
    state->found = arena_text(state->memory, object->dlpi_name);
  return state->found != NULL;
}

const char *loaded_library(arena *memory, const char *const *prefixes) {
  search state = {memory, prefixes, NULL};
  dl_iterate_phdr(look_at, &state);
  return state.found;
}
