#include "store/memory_cache.h"

#include "base/table.h"

typedef struct cached {
  digest job_key;
  entry *value;
  size_t size;
  UT_hash_handle hh;
  struct cached *prev, *next;
} cached;

static cached *find(memory_cache *cache, const digest *job_key) {
  cached *found = nullptr;
  HASH_FIND(hh, cache->by_job, job_key, sizeof *job_key, found);
  return found;
}

static void evict(memory_cache *cache, cached *old) {
  HASH_DEL(cache->by_job, old);
  DL_DELETE(cache->by_use, old);
  cache->size -= old->size;
  cache->dropped += old->size;
  entry_release(old->value);
  free(old);
}

entry *memory_cache_get(memory_cache *cache, const digest *job_key) {
  pthread_mutex_lock(&cache->lock);
  cached *found = find(cache, job_key);
  if (found) {
    DL_DELETE(cache->by_use, found);
    DL_APPEND(cache->by_use, found);
  }
  entry *value = found ? entry_retain(found->value) : nullptr;
  pthread_mutex_unlock(&cache->lock);
  return value;
}

void memory_cache_put(memory_cache *cache, const digest *job_key, entry *value) {
  const size_t size = sizeof(cached) + arena_size(&value->memory);
  cached *added = size <= cache->limit ? malloc(sizeof *added) : nullptr;
  if (!added) return;
  *added = (cached){.job_key = *job_key, .value = value, .size = size};
  pthread_mutex_lock(&cache->lock);
  cached *old = find(cache, job_key);
  if (old) evict(cache, old);
  while (cache->by_job && cache->by_use && cache->size + size > cache->limit)
    evict(cache, cache->by_use);
  HASH_ADD(hh, cache->by_job, job_key, sizeof *job_key, added);
  if (HASH_WAS_ADDED(added)) {
    DL_APPEND(cache->by_use, added);
    cache->size += size;
    entry_retain(value);
  } else {
    free(added);
  }
  pthread_mutex_unlock(&cache->lock);
}

void memory_cache_clear(memory_cache *cache) {
  pthread_mutex_lock(&cache->lock);
  while (cache->by_job && cache->by_use) evict(cache, cache->by_use);
  pthread_mutex_unlock(&cache->lock);
}
