#include "base/loaded.h"

#include "base/file.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

// The loader keeps a relative name as it was given, and the program may change its directory.
static char first_directory[PATH_MAX];

[[gnu::constructor]] static void note_directory(void) {
  if (!getcwd(first_directory, sizeof first_directory)) *first_directory = '\0';
}

const char *loaded_own_folder(arena *memory) {
  Dl_info about;
  struct link_map *self = nullptr;
  char real[PATH_MAX];
  if (!dladdr1(first_directory, &about, (void **)&self, RTLD_DL_LINKMAP)) return nullptr;
  // A program has no name among the loaded objects.
  const char *name = *self->l_name ? self->l_name : "/proc/self/exe";
  return realpath(path_join(memory, first_directory, name), real) ? path_folder(memory, real)
                                                                  : nullptr;
}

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
  return state->found != nullptr;
}

const char *loaded_library(arena *memory, const char *const *prefixes) {
  search state = {memory, prefixes, nullptr};
  dl_iterate_phdr(look_at, &state);
  return state.found;
}

strings loaded_search_path(arena *memory, const char *library) {
  strings folders = {};
  Dl_serinfo size, *list = nullptr;
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return folders;
  if (dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0) list = arena_alloc(memory, size.dls_size);
  if (list && dlinfo(handle, RTLD_DI_SERINFOSIZE, list) == 0 &&
      dlinfo(handle, RTLD_DI_SERINFO, list) == 0)
    for (const Dl_serpath *each = list->dls_serpath; each < list->dls_serpath + list->dls_cnt;
         each++)
      if (!text_starts_any(each->dls_name, KILN_LIST("/lib", "/usr/lib")))
        PUSH(memory, folders, each->dls_name);
  dlclose(handle);
  return folders;
}
