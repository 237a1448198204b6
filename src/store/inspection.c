#include "store/inspection.h"

#include "base/clock.h"
#include "store/blobs.h"
#include "store/entries.h"
#include "store/eviction.h"
#include "store/filter.h"

void store_catch_up(store *cache) {
  database_refresh(&cache->disk);
  if (usage_has_uses(&cache->usage)) eviction_gather_uses(&cache->disk, DATABASE_WRITE_IF_FREE);
}

entry *store_find_key(store *cache, const char *prefix, kiln_error **error) {
  database *db = &cache->disk;
  filter_check_prefix(prefix, "key", error);
  database_enter(db, DATABASE_READ, error);
  entry *found = entries_by_id(db, entries_by_prefix(db, prefix));
  database_leave(db);
  if (!found) error_set(error, KILN_ERROR_NOT_FOUND, "no entry's key starts with %s", prefix);
  return found;
}

bool store_find_job(store *cache, const char *key, arena *memory, job *out, kiln_error **error) {
  database *db = &cache->disk;
  database_enter(db, DATABASE_READ, error);
  if (!entries_job(db, entries_by_prefix(db, key), memory, out))
    error_set(error, KILN_ERROR_NOT_FOUND, "the entry %s is not in the cache", key);
  return database_leave(db);
}

bytes store_find_source(store *cache, const digest *content, arena *memory, kiln_error **error) {
  database *db = &cache->disk;
  int64_t checksum = 0;
  database_enter(db, DATABASE_READ, error);
  const int64_t id = blob_id(db, content);
  const bytes text = id ? blob_get(db, id, memory, &checksum) : (bytes){};
  database_leave(db);
  return text;
}

static kiln_usage usage_from(tally counts) {
  kiln_usage usage = {counts.of[COUNTER_MEMORY_HITS] + counts.of[COUNTER_DISK_HITS] +
                          counts.of[COUNTER_PACK_HITS] + counts.of[COUNTER_REMOTE_HITS],
                      (double)counts.of[COUNTER_SAVED_MICROSECONDS] / MICROSECONDS,
                      counts.of[COUNTER_EVICTIONS], .pack_hits = counts.of[COUNTER_PACK_HITS],
                      .remote_hits = counts.of[COUNTER_REMOTE_HITS]};
  memcpy(usage.misses, counts.of + COUNTER_MISSES, sizeof usage.misses);
  memcpy(usage.faults, counts.of + COUNTER_FAULTS, sizeof usage.faults);
  return usage;
}

bool store_measure(store *cache, kiln_stats *stats, kiln_error **error) {
  database *db = &cache->disk;
  const tally own = usage_own(&cache->usage);
  stats->cache_file = db->place.database ? db->place.database : "";
  stats->cache_limit = cache->limit;
  stats->memory_hits = own.of[COUNTER_MEMORY_HITS];
  stats->disk_hits = own.of[COUNTER_DISK_HITS];
  stats->own_usage = usage_from(own);
  stats->usage = usage_from(usage_of_all(&cache->usage));
  database_enter(db, DATABASE_READ, error);
  sqlite3_stmt *row = database_query(
      db,
      "SELECT count(*), total(seconds),"
      " (SELECT sum(size) FROM blobs WHERE id IN (SELECT code FROM entries)),"
      " (SELECT count(*) FROM preludes),"
      " (SELECT sum(size) FROM blobs WHERE id IN (SELECT blob FROM preludes)),"
      " (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM entries",
      nullptr);
  if (row) {
    stats->entries = (uint64_t)sqlite3_column_int64(row, 0);
    stats->compile_seconds = sqlite3_column_double(row, 1);
    stats->code_bytes = (uint64_t)sqlite3_column_int64(row, 2);
    stats->preludes = (uint64_t)sqlite3_column_int64(row, 3);
    stats->prelude_bytes = (uint64_t)sqlite3_column_int64(row, 4);
    stats->file_bytes = (uint64_t)sqlite3_column_int64(row, 5);
  }
  return database_leave(db);
}

static bool try_writing(database *db, kiln_error **error) {
  database_enter(db, DATABASE_WRITE, error);
  database_query(db, "DELETE FROM local_facts WHERE subject = ''", nullptr);
  return database_leave(db);
}

bool store_check_writable(store *cache, kiln_error **error) {
  if (try_writing(&cache->disk, error)) return true;
  return fault_of(*error) == KILN_FAULT_DAMAGED_FILE && database_tolerate(&cache->disk, error) &&
         try_writing(&cache->disk, error);
}
