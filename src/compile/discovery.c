#include "compile/discovery.h"

#include "base/file.h"

#include <dlfcn.h>
#include <glob.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define WHAT_TO_INSTALL                                                                            \
  "On Debian or Ubuntu: apt install libamdhip64-dev libamd-comgr-dev. From conda-forge: "          \
  "hip-runtime-amd and rocm-comgr. Or set KILN_ROCM to the prefix of ROCm 5.2 or later"

// Before ROCm 5.3, and in Debian's 5.x, HIPRTC is part of the runtime.
static const char *const hiprtc_names[] = {"libhiprtc.so.7", "libhiprtc.so.6",   "libhiprtc.so.5",
                                           "libhiprtc.so",   "libamdhip64.so.5", NULL};
static const char *const comgr_names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2",
                                          "libamd_comgr.so", NULL};
// Below a prefix, or below the root of another system.
static const char *const library_folders[] = {
    "lib/" KILN_MULTIARCH, "lib", "lib64", "usr/lib/" KILN_MULTIARCH, "usr/lib64", ".", NULL};

static const char *first_present(arena *memory, const char *folder, const char *const *names) {
  EACH_LISTED(name, names) {
    const char *path = path_join(memory, folder, *name);
    if (file_exists(path)) return path;
  }
  return NULL;
}

static const toolchain_site *site_in_folder(arena *memory, const char *given,
                                            const char *found_by) {
  char resolved[PATH_MAX];
  const char *comgr = first_present(memory, given, comgr_names);
  const char *hiprtc = comgr ? first_present(memory, given, hiprtc_names) : NULL;
  toolchain_site *site = hiprtc ? arena_alloc(memory, sizeof *site) : NULL;
  if (!site || !realpath(given, resolved)) return NULL;
  const char *folder = arena_text(memory, resolved);
  const char *inherited = environment_value("LD_LIBRARY_PATH");
  *site = (toolchain_site){.found_by = found_by,
                           .hiprtc = path_join(memory, folder, path_name(hiprtc)),
                           .comgr = path_join(memory, folder, path_name(comgr)),
                           .library_path = strings_join(memory, KILN_LIST(folder, inherited), ":")};
  // A root of a newer system brings its own C library, which only its own loader can start.
  if (!text_starts_any(folder, KILN_LIST("/usr/lib", "/lib")))
    site->loader = first_present(memory, folder, KILN_LIST(LD_SO));
  site->name =
      arena_format(memory, "toolchain %s %s %s", site->hiprtc, site->comgr, site->library_path);
  return site;
}

static const toolchain_site *site_in_prefix(arena *memory, const char *prefix,
                                            const char *found_by) {
  const toolchain_site *site = NULL;
  for (const char *const *below = library_folders; prefix && *below && !site; below++)
    site = site_in_folder(memory, path_join(memory, prefix, *below), found_by);
  return site;
}

typedef struct loaded_search {
  arena *memory;
  const toolchain_site *site;
} loaded_search;

static int look_at_loaded(struct dl_phdr_info *object, size_t size, void *user) {
  (void)size;
  loaded_search *search = user;
  if (text_starts_any(path_name(object->dlpi_name), KILN_LIST("libamdhip64.so", "libhiprtc.so")))
    search->site = site_in_folder(search->memory, path_folder(search->memory, object->dlpi_name),
                                  "the application's HIP runtime");
  return search->site != NULL;
}

static const toolchain_site *site_of_loaded_runtime(arena *memory) {
  loaded_search search = {.memory = memory};
  dl_iterate_phdr(look_at_loaded, &search);
  return search.site;
}

static int newest_first(const void *a, const void *b) {
  return strverscmp(*(char *const *)b, *(char *const *)a);
}

static const toolchain_site *site_in_usual_prefixes(arena *memory) {
  const toolchain_site *site = site_in_prefix(memory, "/opt/rocm", "a usual prefix");
  glob_t versions;
  if (site || glob("/opt/rocm-*", GLOB_NOSORT, NULL, &versions) != 0) return site;
  qsort(versions.gl_pathv, versions.gl_pathc, sizeof *versions.gl_pathv, newest_first);
  for (size_t i = 0; !site && i < versions.gl_pathc; i++)
    site = site_in_prefix(memory, versions.gl_pathv[i], "a usual prefix");
  globfree(&versions);
  return site;
}

static const toolchain_site *site_on_library_path(arena *memory) {
  const char *path = environment_value("LD_LIBRARY_PATH");
  const strings folders = path ? strings_split(memory, path, ":") : (strings){0};
  EACH(folder, folders) {
    const toolchain_site *site = site_in_folder(memory, *folder, "LD_LIBRARY_PATH");
    if (site) return site;
  }
  return NULL;
}

static const toolchain_site *search(arena *memory) {
  const toolchain_site *site = site_of_loaded_runtime(memory);
  if (!site) site = site_in_prefix(memory, environment_value("ROCM_PATH"), "ROCM_PATH");
  if (!site) site = site_in_prefix(memory, environment_value("CONDA_PREFIX"), "CONDA_PREFIX");
  if (!site) site = site_in_usual_prefixes(memory);
  if (!site) site = site_on_library_path(memory);
  if (!site) site = site_in_prefix(memory, "/usr/local", "the system");
  return site ? site : site_in_prefix(memory, "/usr", "the system");
}

const toolchain_site *discover_toolchain(arena *memory, const char *prefix, kiln_error **error) {
  const toolchain_site *site =
      prefix ? site_in_prefix(memory, prefix, "the prefix given") : search(memory);
  if (!arena_check(memory, error)) return NULL;
  if (!site)
    error_set(error, KILN_ERROR_TOOLCHAIN, "no ROCm with HIPRTC and COMgr was found%s%s. %s",
              prefix ? " in " : "", prefix ? prefix : "", WHAT_TO_INSTALL);
  return site;
}

const char *discover_worker(arena *memory) {
  Dl_info self;
  char library[PATH_MAX];
  if (!dladdr(comgr_names, &self) || !realpath(self.dli_fname, library))
    return KILN_INSTALLED_WORKER;
  const char *beside = path_join(memory, path_folder(memory, library), "kiln/kiln-worker");
  return file_exists(beside) ? beside : KILN_INSTALLED_WORKER;
}
