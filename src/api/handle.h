// What a kiln handle holds.
#pragma once

#include "api/gpus.h"
#include "api/kernels.h"
#include "api/shortcuts.h"
#include "compile/pool.h"
#include "resolve/resolve.h"
#include "store/store.h"

// The toolchain that keys are made with. One that is replaced stays valid until the handle closes.
typedef struct toolchains {
  const char *prefix; // asked for, or NULL
  const toolchain_site *site;
  const toolchain *_Atomic current;
  _Atomic double trusted_until; // on clock_now
} toolchains;

struct kiln {
  arena memory; // guarded by `lock` once the handle is open
  logger log;
  resolve_context given;
  recent_files recent;
  bool strict;
  atomic_uint searches; // that have changed what is best known
  const char *worker_program;
  uint64_t worker_memory;
  store cache;
  shortcuts shortcuts;
  pool workers;
  gpus gpus;
  kernel_table loaded;

  pthread_mutex_t lock;
  toolchains toolchains[PLATFORM_COUNT];
  VECTOR(digest) claimed_preludes; // being made, or not to be tried again

  struct {
    _Atomic uint64_t compiles, compiles_with_prelude, workers_started;
  } counts;
  struct kiln *prev, *next; // among the open handles
};

// The start of every public call: whether to go on, given the caller's handle and error.
bool handle_is_usable(const kiln *k, kiln_error **error);
// `now` is from clock_now.
void handle_count_hit(kiln *k, entry *found, kiln_origin origin, double now);
// Copies a caller's struct, which may be from an older or a newer header, into a zeroed one of
// ours.
bool handle_copy_struct(void *ours, size_t our_size, const void *theirs, const char *what,
                        kiln_error **error);
// The same for a filter, which is then checked. `ours` may come to point into `scratch`.
bool handle_take_filter(kiln_filter *ours, const kiln_filter *theirs, target *scratch,
                        kiln_error **error);
// For a call that fills the cache: `before` is the handle's count of evictions at its start.
void handle_warn_of_evictions(kiln *k, uint64_t before);
