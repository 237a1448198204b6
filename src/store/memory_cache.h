// The entry last used for each job, up to a total size. The least recently used go first.
#pragma once

#include "model/entry.h"

#include <pthread.h>

typedef struct memory_cache {
  pthread_mutex_t lock;
  struct cached *by_job, *by_use;
  size_t size, limit;
  atomic_size_t dropped; // bytes, ever
} memory_cache;

// Returns a reference, or NULL. The entry may be stale.
entry *memory_cache_get(memory_cache *cache, const digest *job_key);
void memory_cache_put(memory_cache *cache, const digest *job_key, entry *value);
void memory_cache_clear(memory_cache *cache);
