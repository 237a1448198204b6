#include "api/toolchains.h"

void gpus_init(gpus *all) { *all = (gpus){.lock = PTHREAD_MUTEX_INITIALIZER}; }

void gpus_free(gpus *all) { arena_free(&all->memory); }

static void load_runtime(kiln *k, kiln_error **error) {
  kiln_error *without_rocm = nullptr;
  const toolchain_site *site = toolchain_find_site(k, PLATFORM_AMD, &without_rocm);
  kiln_error_clear(&without_rocm);
  arena scratch = {};
  runtime loaded;
  if (runtime_load(&loaded, site ? path_folder(&scratch, site->hiprtc) : nullptr, error)) {
    runtime *kept = arena_alloc(&k->gpus.memory, sizeof *kept);
    if (kept)
      k->gpus.api = memcpy(kept, &loaded, sizeof loaded);
    else
      error_set_no_memory(error);
  }
  arena_free(&scratch);
}

const runtime *gpus_runtime(kiln *k, kiln_error **error) {
  gpus *all = &k->gpus;
  if (all->api) return all->api;
  pthread_mutex_lock(&all->lock);
  if (!all->api) load_runtime(k, error);
  pthread_mutex_unlock(&all->lock);
  return all->api;
}

static gpu *find_known(gpus *all, uintptr_t context) {
  gpu *device = all->known;
  while (device && device->context != context) device = device->next;
  return device;
}

static gpu *add_known(gpus *all, uintptr_t context, kiln_error **error) {
  gpu *device = arena_alloc(&all->memory, sizeof *device);
  if (!device) error_set_no_memory(error);
  if (!device || !gpu_describe(device, all->api, context, error)) return nullptr;
  device->next = all->known;
  all->known = device;
  return device;
}

const gpu *gpus_current(kiln *k, kiln_error **error) {
  gpus *all = &k->gpus;
  const runtime *api = gpus_runtime(k, error);
  const uintptr_t context = api ? runtime_context_or_first(api, error) : 0;
  gpu *device = find_known(all, context);
  if (device || *error) return device;
  pthread_mutex_lock(&all->lock);
  if (!(device = find_known(all, context))) device = add_known(all, context, error);
  pthread_mutex_unlock(&all->lock);
  return device;
}
