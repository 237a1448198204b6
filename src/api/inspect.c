// The public calls that look into the cache.
#include "api/code.h"
#include "api/handle.h"

#include <sys/param.h>

bool kiln_list(kiln *k, bool (*visit)(void *user, const kiln_entry *entry), void *user,
               kiln_error **error) {
  if (!handle_is_usable(k, error)) return false;
  kiln_error *cause = NULL;
  const bool listed = entries_list(&k->cache.disk, visit, user, &cause);
  error_move(error, cause);
  return listed;
}

const kiln_code *kiln_find(kiln *k, const char *key, kiln_error **error) {
  if (!handle_is_usable(k, error)) return NULL;
  kiln_error *cause = NULL;
  entry *found = store_find_key(&k->cache, key ? key : "", &cause);
  const kiln_code *code = found ? code_new(found, NULL, KILN_ORIGIN_DISK, &cause) : NULL;
  entry_release(found);
  error_move(error, cause);
  return code;
}

bool kiln_get_stats(kiln *k, kiln_stats *stats, kiln_error **error) {
  if (!handle_is_usable(k, error)) return false;
  kiln_error *cause = NULL;
  kiln_stats ours = {.struct_size = stats->struct_size,
                     .memory_hits = k->counts.memory_hits,
                     .disk_hits = k->counts.disk_hits,
                     .compiles = k->counts.compiles,
                     .compiles_with_prelude = k->counts.compiles_with_prelude,
                     .workers_started = k->counts.workers_started,
                     .modules_loaded = k->loaded.module_count};
  if (!stats->struct_size)
    error_set(&cause, KILN_ERROR_INPUT, "struct_size is not set to sizeof(kiln_stats)");
  const bool measured = store_measure(&k->cache, &ours, &cause);
  memcpy(stats, &ours, MIN(stats->struct_size, sizeof ours));
  error_move(error, cause);
  return measured;
}
