#include "device/runtime.h"

#include "base/file.h"
#include "base/loaded.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

static const char *const hip_names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        nullptr};

static atomic_bool ended;

static void note_end(void) { ended = true; }

bool runtime_has_ended(void) { return ended; }

static void find(void *library, const char *name, void *slot, const char **missing) {
  void *address = dlsym(library, name);
  memcpy(slot, &address, sizeof address);
  if (!address) *missing = name;
}

// Returns the name of a function that the library lacks, or NULL.
static const char *fill_table(runtime *api, void *library, platform kind) {
  const char *missing = nullptr, *too_new = nullptr;
  *api = (runtime){.platform = kind};
#define FIND_INTO(missing, name, hip, cuda)                                                        \
  find(library, (const char *[]){#hip, #cuda}[kind], (void *)&api->name, &(missing));
#define FIND(name, hip, cuda, ...) FIND_INTO(missing, name, hip, cuda)
#define FIND_LATER(name, hip, cuda, ...) FIND_INTO(too_new, name, hip, cuda)
#define FIND_OWN(name, ...) find(library, #name, (void *)&api->name, &missing);
#define CHOOSE(name, hip, in_hip, cuda, in_cuda) api->name = (const int[]){in_hip, in_cuda}[kind];
  RUNTIME_FUNCTIONS(FIND)
  RUNTIME_LATER_FUNCTIONS(FIND_LATER)
  RUNTIME_CONSTANTS(CHOOSE)
  if (kind == PLATFORM_NVIDIA) {
    CUDA_FUNCTIONS(FIND_OWN)
  } else {
    HIP_FUNCTIONS(FIND_OWN)
    FIND_OWN(hipGetErrorString, int)
  }
  return missing;
}

// A runtime is never unloaded: its threads and exit handlers would be left without their code.
// Returns whether the library is there, and notes why if it is of no use.
static bool try_library(runtime *api, const char *path, platform kind, buffer *tried) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  // One that is there but does not load is reported, and not passed over for another version.
  const bool present = library || (strchr(path, '/') && file_exists(path));
  if (!library && present) buffer_format(tried, "; %s", dlerror());
  if (!library) return present;
  const char *missing = fill_table(api, library, kind);
  // What hipInit returns without a GPU differs between versions, so only the count is trusted.
  if (!missing) api->init(0);
  if (missing || api->count_devices(&api->device_count) != 0) api->device_count = 0;
  if (!api->device_count)
    buffer_format(tried, "; %s has no %s", path, missing ? missing : "device");
  return true;
}

static void try_loading_hip(runtime *api, const char *rocm_folder, arena *memory, buffer *tried) {
  EACH_LISTED(folder, KILN_LIST(rocm_folder ? rocm_folder : "", ""))
    EACH_LISTED(name, hip_names)
      if (try_library(api, path_join(memory, *folder, *name), PLATFORM_AMD, tried)) return;
  buffer_add_text(tried, "; no libamdhip64 loads");
}

bool runtime_load(runtime *api, const char *rocm_folder, kiln_error **error) {
  arena memory = {};
  buffer tried = {};
  const char *hip = loaded_library(&memory, KILN_LIST("libamdhip64.so"));
  const char *cuda = loaded_library(&memory, KILN_LIST("libcuda.so"));
  api->device_count = 0;
  if (hip) try_library(api, hip, PLATFORM_AMD, &tried);
  if (cuda && !api->device_count) try_library(api, cuda, PLATFORM_NVIDIA, &tried);
  if (!hip && !api->device_count) try_loading_hip(api, rocm_folder, &memory, &tried);
  if (!cuda && !api->device_count && !try_library(api, "libcuda.so.1", PLATFORM_NVIDIA, &tried))
    buffer_add_text(&tried, "; no libcuda loads");
  if (!api->device_count)
    error_set(error, KILN_ERROR_NO_DEVICE, "there is no GPU to use%s", buffer_text(&tried));
  // Exit handlers run last first, so this one runs before the runtime's own.
  if (api->device_count && atexit(note_end) != 0) error_set_no_memory(error);
  buffer_free(&tried);
  arena_free(&memory);
  return !*error;
}

bool runtime_check(const runtime *api, int status, const char *doing, kiln_error **error) {
  if (!status) return true;
  const char *cause = nullptr;
  if (api->platform == PLATFORM_NVIDIA)
    api->cuGetErrorString(status, &cause);
  else
    cause = api->hipGetErrorString(status);
  return FAIL(error, KILN_ERROR_DEVICE, "cannot %s: %s (%d)", doing, cause ? cause : "error",
              status);
}

uintptr_t runtime_context_or_first(const runtime *api, kiln_error **error) {
  const uintptr_t context = runtime_context(api);
  return context || !runtime_use_device(api, 0, error) ? context : runtime_context(api);
}

void runtime_set_context(const runtime *api, uintptr_t context) {
  if (api->platform == PLATFORM_NVIDIA)
    api->cuCtxSetCurrent((void *)context); // NOLINT(performance-no-int-to-ptr)
  else
    api->hipSetDevice((int)context - 1);
}

bool runtime_use_device(const runtime *api, int index, kiln_error **error) {
  if (index < 0 || index >= api->device_count)
    return FAIL(error, KILN_ERROR_INPUT, "there is no device %d; counting from 0, the last is %d",
                index, api->device_count - 1);
  void *context = nullptr;
  int status = api->platform == PLATFORM_AMD ? api->hipSetDevice(index)
                                             : api->cuDevicePrimaryCtxRetain(&context, index);
  if (context) status = api->cuCtxSetCurrent(context);
  return runtime_check(api, status, "use the device", error);
}

bool runtime_copy(const runtime *api, void *to, const void *from, size_t size, kiln_error **error) {
  const int status = api->platform == PLATFORM_AMD
                         ? api->hipMemcpy(to, from, size, HIP_COPY_ANY_DIRECTION)
                         : api->cuMemcpy(to, from, size);
  return runtime_check(api, status, "copy", error);
}
