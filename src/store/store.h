// The cache: memory over SQLite. Any thread may call these. A call without an `error` cannot fail:
// a fault is logged and reads as a miss.
#pragma once

#include "store/entries.h"
#include "store/freshness.h"
#include "store/memory_cache.h"

typedef struct store {
  database disk;
  memory_cache memory;
  file_hashes files;
} store;

void store_init(store *cache, arena *memory, const kiln_options *options, const logger *log);
void store_free(store *cache);
// Locks everything and closes the connection, since SQLite's must not cross a fork.
void store_before_fork(store *cache);
void store_after_fork(store *cache);

// Returns a reference to a fresh entry for the job, or NULL.
entry *store_find(store *cache, const job *request, const digest *toolchain_id,
                  kiln_origin *origin);
// Call it before the entry is shared: it sets `not_stored`.
void store_put(store *cache, const job *request, const digest *toolchain_id, entry *made,
               file_texts texts);

// Empty if there is none.
bytes store_find_prelude(store *cache, const digest *toolchain_id, const digest *key,
                         arena *memory);
void store_put_prelude(store *cache, const digest *toolchain_id, const digest *key, bytes prelude);

// What was last found at a site, which may have changed since; or NULL.
const toolchain *store_find_toolchain(store *cache, const char *site, arena *memory);
void store_put_toolchain(store *cache, const char *site, bytes record);

entry *store_find_key(store *cache, const char *prefix, kiln_error **error);
// Fills the fields of the job's identity, from the entry with this key.
bool store_find_job(store *cache, const char *key, arena *memory, job *out, kiln_error **error);
bytes store_find_source(store *cache, const digest *content, arena *memory, kiln_error **error);
bool store_measure(store *cache, kiln_stats *stats, kiln_error **error);
bool store_check_writable(store *cache, kiln_error **error);
