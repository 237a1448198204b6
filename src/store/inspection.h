// Reads the cache for those who asked to see it, to whom a fault is an error.
#pragma once

#include "store/store.h"

// Follows a file that was replaced, and takes in the latest uses if that needs no wait.
void store_catch_up(store *cache);
entry *store_find_key(store *cache, const char *prefix, kiln_error **error);
// Fills the fields of the job's identity, from the entry with this key.
bool store_find_job(store *cache, const char *key, arena *memory, job *out, kiln_error **error);
// Its `data` is NULL if it is not stored.
bytes store_find_source(store *cache, const digest *content, arena *memory, kiln_error **error);
bool store_measure(store *cache, kiln_stats *stats, kiln_error **error);
// A damaged file is set aside, as a request would do.
bool store_check_writable(store *cache, kiln_error **error);
