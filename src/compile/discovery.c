#include "compile/discovery.h"

#include "base/file.h"
#include "base/loaded.h"

#include <glob.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

// How one platform's toolchain is installed. Lists end in NULL.
typedef struct layout {
  const char *const *compiler_names, *const *comgr_names;
  const char *const *loaded_names; // that show where the application has it
  const char *const *prefix_variables;
  const char *usual_prefix;
  const char *what, *advice;
} layout;

static const layout layouts[PLATFORM_COUNT] = {
    // Before ROCm 5.3, and in Debian's 5.x, HIPRTC is part of the runtime.
    {KILN_LIST("libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so",
               "libamdhip64.so.5"),
     KILN_LIST("libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"),
     KILN_LIST("libamdhip64.so", "libhiprtc.so"), KILN_LIST("ROCM_PATH", "CONDA_PREFIX"),
     "/opt/rocm", "ROCm with HIPRTC and COMgr",
     "On Debian or Ubuntu: apt install libamdhip64-dev libamd-comgr-dev. From conda-forge: "
     "hip-runtime-amd and rocm-comgr. Or set KILN_ROCM to the prefix of ROCm 5.2 or later"},
    {KILN_LIST("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"), nullptr,
     KILN_LIST("libnvrtc.so"), KILN_LIST("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"),
     "/usr/local/cuda", "CUDA toolkit with NVRTC",
     "Install NVIDIA's toolkit or conda-forge's cuda-nvrtc, or set KILN_CUDA to its prefix"}};

// Below a prefix, or below the root of another system.
static const char *const library_folders[] = {
    "lib/" KILN_MULTIARCH, "lib", "lib64", "usr/lib/" KILN_MULTIARCH, "usr/lib64", ".", nullptr};

// Each step does nothing once a site is found.
typedef struct search {
  arena *memory;
  const layout *wanted;
  toolchain_site *site;
} search;

static const char *first_present(arena *memory, const char *folder, const char *const *names) {
  EACH_LISTED(name, names)
    if (file_exists(path_join(memory, folder, *name))) return *name;
  return nullptr;
}

static const char *real_folder(arena *memory, const char *folder) {
  char resolved[PATH_MAX];
  return realpath(folder, resolved) ? arena_text(memory, resolved) : folder;
}

// `comgr` is a path, or NULL.
static void settle_on(search *state, const char *folder, const char *compiler, const char *comgr,
                      const char *found_by) {
  arena *memory = state->memory;
  toolchain_site *site = arena_alloc(memory, sizeof *site);
  if (!site) return;
  strings searched = {};
  if (comgr && !text_equal(path_folder(memory, comgr), folder))
    PUSH(memory, searched, path_folder(memory, comgr));
  strings_add_all(memory, &searched, KILN_LIST(folder, environment_value("LD_LIBRARY_PATH")));
  *site = (toolchain_site){.found_by = found_by,
                           .hiprtc = path_join(memory, folder, compiler),
                           .comgr = comgr,
                           .library_path = strings_join(memory, searched.items, ":")};
  // A root of a newer system brings its own C library, which only its own loader can start.
  const char *loader = path_join(memory, folder, LD_SO);
  if (!text_starts_any(folder, KILN_LIST("/usr/lib", "/lib")) && file_exists(loader))
    site->loader = loader;
  site->name = strings_join(
      memory, KILN_LIST("toolchain", site->library_path, site->hiprtc, site->comgr), " ");
  state->site = site;
}

static void try_folder(search *state, const char *given, const char *found_by) {
  arena *memory = state->memory;
  if (state->site) return;
  const char *comgr = first_present(memory, given, state->wanted->comgr_names);
  if (!comgr && state->wanted->comgr_names) return;
  const char *compiler = first_present(memory, given, state->wanted->compiler_names);
  if (!compiler) return;
  const char *folder = real_folder(memory, given);
  settle_on(state, folder, compiler, comgr ? path_join(memory, folder, comgr) : nullptr, found_by);
}

// The one that this HIPRTC would get in this process.
static const char *comgr_for(search *state, const char *hiprtc) {
  arena *memory = state->memory;
  const char *loaded = loaded_library(memory, KILN_LIST("libamd_comgr"));
  if (loaded)
    return path_join(memory, real_folder(memory, path_folder(memory, loaded)), path_name(loaded));
  strings folders = loaded_search_path(memory, hiprtc);
  const char *folder = path_folder(memory, hiprtc);
  const char *beside = first_present(memory, folder, state->wanted->comgr_names);
  PUSH(memory, folders, folder);
  EACH(each, folders) {
    const char *name =
        first_present(memory, *each, beside ? KILN_LIST(beside) : state->wanted->comgr_names);
    if (name) return path_join(memory, real_folder(memory, *each), name);
  }
  return nullptr;
}

// Until ROCm 7 the runtime has a copy of HIPRTC. The library of its own is taken for it, so that
// either way the toolchain has one identity.
static void try_library(search *state, const char *path) {
  arena *memory = state->memory;
  const char *folder = real_folder(memory, path_folder(memory, path)), *name = path_name(path);
  const char *own = text_starts(name, "libamdhip64.so")
                        ? arena_format(memory, "libhiprtc%s", strstr(name, ".so"))
                        : name;
  const char *comgr = comgr_for(state, path);
  if (comgr)
    settle_on(state, folder, file_exists(path_join(memory, folder, own)) ? own : name, comgr,
              "the library given");
}

static void try_prefix(search *state, const char *prefix, const char *found_by) {
  for (const char *const *below = library_folders; prefix && *below && !state->site; below++)
    try_folder(state, path_join(state->memory, prefix, *below), found_by);
}

static int newest_first(const void *a, const void *b) {
  return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void try_usual_prefixes(search *state) {
  try_prefix(state, state->wanted->usual_prefix, "a usual prefix");
  glob_t versions;
  if (state->site || glob(arena_format(state->memory, "%s-*", state->wanted->usual_prefix),
                          GLOB_NOSORT, nullptr, &versions) != 0)
    return;
  qsort(versions.gl_pathv, versions.gl_pathc, sizeof *versions.gl_pathv, newest_first);
  for (size_t i = 0; i < versions.gl_pathc; i++)
    try_prefix(state, versions.gl_pathv[i], "a usual prefix");
  globfree(&versions);
}

static void try_everywhere(search *state) {
  arena *memory = state->memory;
  const char *loaded = loaded_library(memory, state->wanted->loaded_names);
  if (loaded) try_folder(state, path_folder(memory, loaded), "the application's runtime");
  EACH_LISTED(variable, state->wanted->prefix_variables)
    try_prefix(state, environment_value(*variable), *variable);
  try_usual_prefixes(state);
  const char *path = environment_value("LD_LIBRARY_PATH");
  const strings folders = path ? strings_split(memory, path, ":") : (strings){};
  EACH(folder, folders) try_folder(state, *folder, "LD_LIBRARY_PATH");
  try_prefix(state, "/usr/local", "the system");
  try_prefix(state, "/usr", "the system");
}

const toolchain_site *discover_toolchain(arena *memory, platform kind, const char *prefix,
                                         kiln_error **error) {
  search state = {memory, &layouts[kind], nullptr};
  struct stat status;
  if (prefix && kind == PLATFORM_AMD && file_status(prefix, &status) && S_ISREG(status.st_mode))
    try_library(&state, prefix);
  else if (prefix)
    try_prefix(&state, prefix, "the prefix given");
  else
    try_everywhere(&state);
  if (!arena_check(memory, error)) return nullptr;
  if (!state.site)
    error_set(error, KILN_ERROR_TOOLCHAIN, "no %s was found%s%s. %s", state.wanted->what,
              prefix ? " in " : "", prefix ? prefix : "", state.wanted->advice);
  return state.site;
}

const char *discover_worker(arena *memory) {
  const char *named = environment_value("KILN_WORKER");
  if (named) return path_absolute(memory, named);
  const char *own = loaded_own_folder(memory);
  if (!own) return KILN_INSTALLED_WORKER;
  EACH_LISTED(place, KILN_LIST("kiln/kiln-worker", ("../" KILN_LIBDIR "/kiln/kiln-worker"),
                               "../lib/kiln/kiln-worker")) {
    const char *near = path_join(memory, own, *place);
    if (file_exists(near))
      return path_join(memory, real_folder(memory, path_folder(memory, near)), path_name(near));
  }
  return KILN_INSTALLED_WORKER;
}
