#include "worker/libraries.h"

#include "worker/metadata.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

comgr_table comgr;
hiprtc_table hiprtc;
nvrtc_table nvrtc;
llvm_table llvm;
rocm_facts rocm;

// The libraries whose content decides what is compiled.
static const char *const deciding_libraries[] = {"libhiprtc", "libamdhip64",  "libamd_comgr",
                                                 "libLLVM",   "libclang-cpp", "liblld",
                                                 "libnvrtc",  nullptr};

static void *open_library(const char *path, kiln_error **error) {
  void *library = *error ? nullptr : dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) error_set(error, KILN_ERROR_TOOLCHAIN, "cannot load %s: %s", path, dlerror());
  return library;
}

static void find_function(void *library, const char *name, void *slot, kiln_error **error) {
  void *address = *error ? nullptr : dlsym(library, name);
  if (!address)
    error_set(error, KILN_ERROR_TOOLCHAIN,
              "the toolchain has no %s; kiln needs ROCm 5.2 or CUDA 12", name);
  memcpy(slot, &address, sizeof address);
}

static bool load_hiprtc(const char *path, kiln_error **error) {
  void *library = open_library(path, error);
#define FIND(name, ...) find_function(library, "hiprtc" #name, (void *)&hiprtc.name, error);
  HIPRTC_FUNCTIONS(FIND)
#undef FIND
  if (*error) return false;
#define FIND(name, ...) *(void **)&hiprtc.name = dlsym(library, "hiprtc" #name);
  HIPRTC_LATER_FUNCTIONS(FIND)
#undef FIND
  // The first program makes HIPRTC load the COMgr that it was built for.
  void *program = nullptr;
  if (hiprtc.CreateProgram(&program, " ", "first", 0, nullptr, nullptr) == 0)
    hiprtc.DestroyProgram(&program);
  return true;
}

static void load_llvm(void *comgr_library) {
  bool whole = true;
#define FIND(result, name, ...)                                                                    \
  whole &= (*(void **)&llvm.name = dlsym(comgr_library, "LLVM" #name)) != nullptr;
  LLVM_FUNCTIONS(FIND)
#undef FIND
  // A build with assertions, which has this symbol, refuses to work on a module that is half read.
  if (!whole || dlsym(comgr_library, "_ZN4llvm23EnableABIBreakingChecksE")) llvm = (llvm_table){};
}

static bool load_comgr(const char *path, arena *memory, toolchain *tools, kiln_error **error) {
  void *library = open_library(path, error);
#define FIND(name, ...) find_function(library, "amd_comgr_" #name, (void *)&comgr.name, error);
  COMGR_FUNCTIONS(FIND)
#undef FIND
  if (*error) return false;
#define FIND(name, ...) *(void **)&comgr.name = dlsym(library, "amd_comgr_" #name);
  COMGR_LATER_FUNCTIONS(FIND)
#undef FIND
  load_llvm(library);
  size_t major = 0, minor = 0;
  comgr.get_version(&major, &minor);
  tools->comgr_version = arena_format(memory, "%zu.%zu", major, minor);
#define CHOOSE(name, in_2, in_3) comgr.name = ((const int[]){in_2, in_3})[major >= 3];
  COMGR_CONSTANTS(CHOOSE)
#undef CHOOSE
  return true;
}

// HIP's version is in no call that works without a GPU, but it is in the libraries' file names.
static void read_hip_version(const char *path) {
  char real[PATH_MAX];
  char *at = realpath(path, real) ? strstr(path_name(real), ".so.") : nullptr;
  if (!at) return;
  at += strlen(".so");
  unsigned *const parts[] = {&rocm.hip_major, &rocm.hip_minor, &rocm.hip_patch};
  for (size_t i = 0; i < COUNT_OF(parts) && *at == '.'; i++)
    *parts[i] = (unsigned)strtoul(at + 1, &at, 10);
}

bool hip_is_at_least(unsigned major, unsigned minor) {
  return !rocm.hip_major || rocm.hip_major > major ||
         (rocm.hip_major == major && rocm.hip_minor >= minor);
}

static void load_builtin_header(arena *memory, const char *hiprtc_path) {
  const char *name =
      arena_format(memory, "libhiprtc-builtins%s", strstr(path_name(hiprtc_path), ".so"));
  void *library = dlopen(path_join(memory, rocm.folder, name), RTLD_LAZY | RTLD_LOCAL);
  const char *text = library ? dlsym(library, "__hipRTC_header") : nullptr;
  const unsigned *size = library ? dlsym(library, "__hipRTC_header_size") : nullptr;
  if (text && size) rocm.builtin_header = (bytes){text, *size};
}

typedef struct library_search {
  arena *memory;
  toolchain *tools;
  const char *last_comgr;
} library_search;

static int note_library(struct dl_phdr_info *object, size_t size, void *user) {
  (void)size;
  library_search *search = user;
  const char *name = path_name(object->dlpi_name);
  if (!text_starts_any(name, deciding_libraries)) return 0;
  const char *path = arena_text(search->memory, object->dlpi_name);
  PUSH(search->memory, search->tools->libraries, (toolchain_library){path, stamp_of(path)});
  if (text_starts(name, "libamd_comgr")) search->last_comgr = path;
  if (text_starts(name, "libLLVM"))
    rocm.llvm_major = (unsigned)strtoul(name + strcspn(name, "0123456789"), nullptr, 10);
  return 0;
}

static bool load_nvrtc(const char *path, arena *memory, toolchain *tools, kiln_error **error) {
  void *library = open_library(path, error);
#define FIND(name, in_nvrtc, ...)                                                                  \
  find_function(library, "nvrtc" #in_nvrtc, (void *)&hiprtc.name, error);
  HIPRTC_FUNCTIONS(FIND)
#undef FIND
#define FIND(name, ...) find_function(library, "nvrtc" #name, (void *)&nvrtc.name, error);
  NVRTC_FUNCTIONS(FIND)
#undef FIND
  if (*error) return false;
  int major = 0, minor = 0, count = 0;
  nvrtc.Version(&major, &minor);
  nvrtc.version = 100 * major + minor;
  tools->hip_version = arena_format(memory, "%d.%d", major, minor);
  // NVRTC would load this only in its first compile, too late to count in the identity.
  if (!open_library(arena_format(memory, "libnvrtc-builtins.so.%s", tools->hip_version), error))
    return false;
  nvrtc.GetNumSupportedArchs(&count);
  int *numbers = arena_alloc(memory, (size_t)count * sizeof *numbers);
  if (numbers && nvrtc.GetSupportedArchs(numbers) == 0)
    for (int i = 0; i < count; i++)
      PUSH(memory, tools->processors,
           (toolchain_processor){arena_format(memory, "sm_%d", numbers[i])});
  dl_iterate_phdr(note_library, &(library_search){memory, tools});
  return arena_check(memory, error);
}

bool libraries_load(const char *hiprtc_path, const char *comgr_path, arena *memory,
                    toolchain *tools, kiln_error **error) {
  if (!comgr_path) return load_nvrtc(hiprtc_path, memory, tools, error);
  // COMgr goes first for the sake of the message: HIPRTC crashes if it cannot load it.
  if (!open_library(comgr_path, error) || !load_hiprtc(hiprtc_path, error)) return false;
  rocm.folder = path_folder(memory, hiprtc_path);
  read_hip_version(hiprtc_path);
  load_builtin_header(memory, hiprtc_path);
  tools->hip_version = rocm.hip_major ? arena_format(memory, "%u.%u.%u", rocm.hip_major,
                                                     rocm.hip_minor, rocm.hip_patch)
                                      : "unknown";
  library_search search = {memory, tools, comgr_path};
  dl_iterate_phdr(note_library, &search);
  if (!load_comgr(search.last_comgr, memory, tools, error)) return false;
  metadata_read_processors(memory, tools);
  return arena_check(memory, error);
}
