#include "hiprtc/vendor.h"

#include "base/file.h"
#include "base/loaded.h"
#include "hiprtc/exports.h"
#include "hiprtc/lookup.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLE "hiprtcCompileProgram"

// No lock guards it, since a library's constructor may call in while the loader holds its own.
static const vendor *_Atomic chosen;

static const char *file_of(const void *address) {
  Dl_info about;
  return address && dladdr(address, &about) ? about.dli_fname : nullptr;
}

static bool is_ours(const void *address) {
  const char *file = file_of(address);
  return file && text_equal(file, file_of(&chosen));
}

// From ROCm 6.1 on, expressions are matched by their text. Only the file's name has the version.
static bool heeds_spaces(const char *real_path) {
  const char *suffix = strstr(path_name(real_path), ".so.");
  return suffix && strverscmp(suffix, ".so.6.1") >= 0;
}

static const vendor *adopt_loaded(const void *function) {
  char real[PATH_MAX];
  const char *path = function && !is_ours(function) ? file_of(function) : nullptr;
  void *library = path && realpath(path, real) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  vendor *made = library ? calloc(1, sizeof *made) : nullptr;
  if (!made) return chosen;
  arena memory = {};
  snprintf(made->path, sizeof made->path, "%s", path_absolute(&memory, path));
  arena_free(&memory);
  made->heeds_spaces = heeds_spaces(real);
#define FIND(result, name, ...) *(void **)&made->name = lookup_really(library, "hiprtc" #name);
  DROP_IN_FUNCTIONS(FIND)
  DROP_IN_LATER_FUNCTIONS(FIND)
  const vendor *none = nullptr;
  if (!atomic_compare_exchange_strong(&chosen, &none, made)) free(made);
  return chosen;
}

static const vendor *adopt_from(const char *path, int flags) {
  void *library = path && !chosen ? dlopen(path, RTLD_LAZY | flags) : nullptr;
  if (library) adopt_loaded(lookup_really(library, SAMPLE));
  if (library) dlclose(library);
  return chosen;
}

const vendor *vendor_adopt(const char *path) { return adopt_from(path, 0); }

static const vendor *adopt_global(void) {
  return chosen ? chosen : adopt_loaded(lookup_really(RTLD_NEXT, SAMPLE));
}

// A linker drops HIPRTC from a program that gets every symbol here, but leaves the run path.
static void adopt_dropped(arena *memory, const void *caller) {
  strings folders = loaded_search_path(memory, file_of(caller));
  strings_add_all(memory, &folders, loaded_search_path(memory, nullptr).items);
  EACH(folder, folders)
    EACH_LISTED(name, KILN_LIST("libhiprtc.so", "libhiprtc.so.6", "libamdhip64.so"))
      vendor_adopt(path_join(memory, *folder, *name));
}

const vendor *vendor_of(const void *caller) {
  if (chosen) return chosen;
  arena memory = {};
  // A plug-in's own libraries are not in the global scope.
  if (!adopt_global() && !adopt_from(file_of(caller), RTLD_NOLOAD) &&
      !adopt_from(loaded_library(&memory, KILN_LIST("libhiprtc.so", "libamdhip64.so")),
                  RTLD_NOLOAD) &&
      !environment_value("KILN_ROCM"))
    adopt_dropped(&memory, caller);
  arena_free(&memory);
  dlerror();
  return chosen;
}

// The runtime of ROCm 6 has a copy of the HIPRTC beside it.
static bool is_of_chosen(const void *function) {
  arena memory = {};
  const char *file = file_of(function);
  const file_stamp theirs =
                       stamp_of(path_folder(&memory, path_absolute(&memory, file ? file : ""))),
                   ours = stamp_of(path_folder(&memory, chosen->path));
  arena_free(&memory);
  return stamp_same_file(&theirs, &ours);
}

void *vendor_stand_in_for(const char *name, void *real) {
  typedef void function(void);
#define ROW(result, name, ...) {"hiprtc" #name, (function *)hiprtc##name},
  static const struct {
    const char *name;
    function *ours;
  } rows[] = {DROP_IN_FUNCTIONS(ROW) DROP_IN_LATER_FUNCTIONS(ROW)};
  if (!real) return nullptr;
  if ((adopt_global() || adopt_loaded(real)) && is_of_chosen(real))
    for (size_t i = 0; i < COUNT_OF(rows); i++)
      if (text_equal(rows[i].name, name)) memcpy(&real, &rows[i].ours, sizeof real);
  // The program may check this to tell whether its lookup worked.
  dlerror();
  return real;
}
