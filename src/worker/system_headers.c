#include "worker/system_headers.h"

#include "worker/libraries.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { VERSION_FILE_LIMIT = 1 << 20 };

static const char *folder_of_match(arena *memory, const char *pattern) {
  glob_t found;
  char real[PATH_MAX];
  if (glob(pattern, GLOB_BRACE, nullptr, &found)) return nullptr;
  const bool resolved = realpath(path_folder(memory, found.gl_pathv[0]), real) != nullptr;
  globfree(&found);
  return resolved ? arena_text(memory, real) : nullptr;
}

const char *system_headers_of_clang(arena *memory) {
  const char *const *patterns = KILN_LIST(
      arena_format(memory, "%s/{..,.}/llvm/lib/clang/*", rocm.folder),
      arena_format(memory, "%s/clang/%u*", rocm.folder, rocm.llvm_major),
      arena_format(memory, "{%s/..,/usr/lib}/llvm-%u/lib/clang/*", rocm.folder, rocm.llvm_major));
  const char *folder = nullptr;
  for (; *patterns && !folder; patterns++)
    folder = folder_of_match(memory, arena_format(memory, "%s/include/opencl-c-base.h", *patterns));
  return folder;
}

const char *system_headers_prefix(arena *memory) {
  const char *above = path_folder(memory, rocm.folder);
  return text_equal(path_name(above), "lib") ? path_folder(memory, above) : above;
}

const char *system_headers_shared_with_libc(arena *memory) {
  const char *folder = path_join(memory, system_headers_prefix(memory), "include");
  // Before 2.6 COMgr does not derive that folder from its own place.
  return hip_is_at_least(5, 7) && file_exists(path_join(memory, folder, "features.h")) ? folder
                                                                                       : nullptr;
}

static unsigned defined_number(const char *text, const char *definition) {
  const char *found = strstr(text, definition);
  return found ? (unsigned)strtoul(found + strlen(definition), nullptr, 10) : 0;
}

static bool is_another_version(const char *version_file) {
  buffer text = {};
  kiln_error *error = nullptr;
  file_read(version_file, VERSION_FILE_LIMIT, &text, &error);
  const unsigned major = defined_number(buffer_text(&text), "#define HIP_VERSION_MAJOR"),
                 minor = defined_number(buffer_text(&text), "#define HIP_VERSION_MINOR");
  kiln_error_clear(&error);
  buffer_free(&text);
  return major && (major != rocm.hip_major || minor != rocm.hip_minor);
}

bool system_headers_are_foreign(const char *path,
                                const char *(*version_file)(const char *path, void *user),
                                void *user) {
  for (const char *end = path; rocm.hip_major && (end = strstr(end, "/hip"));) {
    char named[PATH_MAX];
    end += strlen("/hip");
    if (*end && *end != '/') continue;
    snprintf(named, sizeof named, "%.*s/hip_version.h", (int)(end - path), path);
    const char *real = version_file(named, user);
    if (real && is_another_version(real)) return true;
  }
  return false;
}
