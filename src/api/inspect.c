// The public calls that look into the cache and maintain it.
#include "api/code.h"
#include "api/handle.h"

#include "store/inspection.h"
#include "store/listing.h"
#include "store/verify.h"

#include <sys/param.h>

static void pass_on(const kiln *k, kiln_error **error, kiln_error *cause) {
  kiln_error *advised = nullptr;
  const kiln_fault fault = fault_of(cause);
  if (k->cache.disk.place.kind == LOCATION_CACHE &&
      (fault == KILN_FAULT_DAMAGED_FILE || fault == KILN_FAULT_DAMAGED_ENTRY))
    error_set(&advised, KILN_ERROR_SYSTEM, "%s; 'kiln verify --repair' keeps what is intact",
              kiln_error_text(cause));
  if (fault == KILN_FAULT_DISK_FULL)
    error_set(&advised, KILN_ERROR_SYSTEM,
              "%s. Even deleting entries takes a few MB; without those, delete the cache's folder",
              kiln_error_text(cause));
  error_move(error, advised);
  error_move(error, cause);
}

bool kiln_select(kiln *k, const kiln_filter *filter,
                 bool (*visit)(void *user, const kiln_entry *entry), void *user,
                 kiln_error **error) {
  if (!handle_is_usable(k, error)) return false;
  kiln_error *cause = nullptr;
  kiln_filter ours = {};
  target scratch;
  store_catch_up(&k->cache);
  const bool listed = handle_take_filter(&ours, filter, &scratch, &cause) &&
                      listing_visit(&k->cache.disk, &ours, visit, user, &cause);
  pass_on(k, error, cause);
  return listed;
}

bool kiln_list(kiln *k, bool (*visit)(void *user, const kiln_entry *entry), void *user,
               kiln_error **error) {
  return kiln_select(k, nullptr, visit, user, error);
}

const kiln_code *kiln_find(kiln *k, const char *key, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  store_catch_up(&k->cache);
  entry *found = store_find_key(&k->cache, key ? key : "", &cause);
  const kiln_code *code =
      found ? code_new(found, nullptr,
                       k->cache.disk.place.kind == LOCATION_CACHE ? KILN_ORIGIN_DISK
                                                                  : KILN_ORIGIN_PACK,
                       &cause)
            : nullptr;
  entry_release(found);
  pass_on(k, error, cause);
  return code;
}

bool kiln_get_stats(kiln *k, kiln_stats *stats, kiln_error **error) {
  if (!handle_is_usable(k, error)) return false;
  kiln_error *cause = nullptr;
  kiln_stats ours = {.struct_size = stats->struct_size,

                     .compiles = k->counts.compiles,
                     .compiles_with_prelude = k->counts.compiles_with_prelude,
                     .workers_started = k->counts.workers_started,
                     .modules_loaded = k->loaded.module_count};
  if (!stats->struct_size)
    error_set(&cause, KILN_ERROR_INPUT, "struct_size is not set to sizeof(kiln_stats)");
  database_refresh(&k->cache.disk);
  const bool measured = store_measure(&k->cache, &ours, &cause);
  memcpy(stats, &ours, MIN(stats->struct_size, sizeof ours));
  pass_on(k, error, cause);
  return measured;
}

// Or this handle would go on serving what was deleted, and never store it again.
static void forget_code_in_memory(kiln *k) {
  memory_cache_clear(&k->cache.memory);
  shortcuts_clear(&k->shortcuts);
}

kiln_removed kiln_prune(kiln *k, const kiln_filter *filter, uint64_t size, kiln_error **error) {
  kiln_removed removed = {};
  if (!handle_is_usable(k, error)) return removed;
  kiln_error *cause = nullptr;
  kiln_filter ours = {};
  target scratch;
  if (handle_take_filter(&ours, filter, &scratch, &cause))
    removed = listing_remove(&k->cache.disk, &ours, size, &cause);
  if (removed.entries) forget_code_in_memory(k);
  pass_on(k, error, cause);
  return removed;
}

kiln_removed kiln_remove(kiln *k, const kiln_filter *filter, kiln_error **error) {
  return kiln_prune(k, filter, 0, error);
}

kiln_verdict kiln_verify(kiln *k, const kiln_verify_options *options, kiln_error **error) {
  kiln_verdict verdict = {};
  if (!handle_is_usable(k, error)) return verdict;
  kiln_error *cause = nullptr;
  kiln_verify_options ours = {};
  if (handle_copy_struct(&ours, sizeof ours, options, "kiln_verify_options", &cause))
    verdict = verify_database(&k->cache.disk, &ours, &cause);
  if (ours.repair && verdict.problems) forget_code_in_memory(k);
  pass_on(k, error, cause);
  return verdict;
}
