// The cache: memory over packs, SQLite and the remote. Any thread may call these. A call without an
// `error` cannot fail: a fault is logged and reads as a miss.
#pragma once

#include "model/parcel.h"
#include "store/memory_cache.h"
#include "store/packs.h"
#include "store/remote.h"
#include "store/trials.h"

typedef struct store {
  database disk, tunings;
  uint64_t limit;
  memory_cache memory;
  file_hashes files;
  packs packs;
  atomic_uchar asked_of_packs[4096]; // a bit for each key, which others may share
  remote fleet;
  usage_log usage;
} store;

// `cache` must be zeroed.
void store_init(store *cache, arena *memory, const kiln_options *options, const logger *log);
void store_free(store *cache);
// Both leave the store usable. The second waits for no thread.
void store_close_files(store *cache);
void store_at_exit(store *cache);
// Locks everything and closes the connection, since SQLite's must not cross a fork.
void store_before_fork(store *cache);
void store_after_fork(store *cache, bool in_child);

// These four return a reference to a fresh entry for the job, or NULL. `seen` may be NULL.
entry *store_find_in_memory(store *cache, const job *request, const digest *job_key,
                            evidence *seen);
entry *store_find_in_packs(store *cache, const job *request, const toolchain *tools,
                           const digest *job_key);
// On one of the pool's threads. What it finds is stored.
entry *store_find_remotely(store *cache, const job *request, const digest *toolchain_id);
entry *store_find_on_disk(store *cache, const job *request, const digest *job_key);
// Whether no request can hit, whatever the toolchain.
bool store_has_nothing(store *cache);
// As store_find_on_disk, but changes nothing, and sets `fault` to the first that it meets.
entry *store_peek(store *cache, const job *request, const digest *job_key, kiln_error **fault);
// `now` is from clock_now.
void store_count_hit(store *cache, entry *found, kiln_origin origin, double now);
// Call it before the entry is shared: it sets `id` and `not_stored`.
void store_put(store *cache, const job *request, const digest *toolchain_id, entry *made,
               file_texts texts);

// Stores an entry from a pack, as it is.
bool store_add(store *cache, const parcel *added, kiln_error **error);

// Empty if there is none.
bytes store_find_prelude(store *cache, const digest *toolchain_id, const digest *key,
                         arena *memory);
void store_put_prelude(store *cache, const digest *toolchain_id, const digest *key, bytes prelude);

// As trials_read, from the file of tuning results and then from the packs.
trials store_find_trials(store *cache, const tuning_problem *wanted, uint32_t most, arena *memory);

// What was last found at a site, which may have changed since; or NULL.
const toolchain *store_find_toolchain(store *cache, const char *site, arena *memory);
void store_put_toolchain(store *cache, const char *site, bytes record);
