#include "store/store.h"

#include "store/blobs.h"
#include "store/facts.h"

#include <string.h>

enum { DEFAULT_MEMORY_LIMIT = 128 << 20 };

void store_init(store *cache, arena *memory, const kiln_options *options, const logger *log) {
  database_init(&cache->disk, memory, options->cache_dir, log);
  cache->files = (file_hashes){.lock = PTHREAD_MUTEX_INITIALIZER};
  cache->memory =
      (memory_cache){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT};
}

void store_free(store *cache) {
  database_disconnect(&cache->disk);
  memory_cache_free(&cache->memory);
  file_hashes_free(&cache->files);
}

void store_before_fork(store *cache) {
  pthread_mutex_lock(&cache->disk.lock);
  pthread_mutex_lock(&cache->memory.lock);
  pthread_mutex_lock(&cache->files.lock);
  database_disconnect(&cache->disk);
}

void store_after_fork(store *cache) {
  pthread_mutex_unlock(&cache->files.lock);
  pthread_mutex_unlock(&cache->memory.lock);
  pthread_mutex_unlock(&cache->disk.lock);
}

static entry *find_on_disk(store *cache, const job *request, const digest *job_key) {
  candidate found = {.id = INT64_MAX};
  while (found.id) {
    kiln_error *error = NULL;
    entries_for_job(&cache->disk, job_key, found.id, &found, &error);
    if (found.value && entry_is_fresh(found.value, request, &cache->files, &cache->disk) &&
        entries_complete(&cache->disk, &found, &error))
      return found.value;
    entry_release(found.value);
    database_tolerate(&cache->disk, &error);
  }
  return NULL;
}

entry *store_find(store *cache, const job *request, const digest *toolchain_id,
                  kiln_origin *origin) {
  const digest job_key = entry_job_key(request, toolchain_id);
  entry *found = memory_cache_get(&cache->memory, &job_key);
  *origin = KILN_ORIGIN_MEMORY;
  if (found && entry_is_fresh(found, request, &cache->files, &cache->disk)) return found;
  entry_release(found);
  *origin = KILN_ORIGIN_DISK;
  found = find_on_disk(cache, request, &job_key);
  if (found) memory_cache_put(&cache->memory, &job_key, found);
  return found;
}

void store_put(store *cache, const job *request, const digest *toolchain_id, entry *made,
               file_texts texts) {
  const digest job_key = entry_job_key(request, toolchain_id);
  kiln_error *error = NULL;
  if (!entries_put(&cache->disk, &job_key, request, made, texts, &error))
    made->not_stored = arena_text(&made->memory, kiln_error_text(error));
  database_tolerate(&cache->disk, &error);
  memory_cache_put(&cache->memory, &job_key, made);
}

bytes store_find_prelude(store *cache, const digest *toolchain_id, const digest *key,
                         arena *memory) {
  database *db = &cache->disk;
  const digest row_key = digest_of_pair(toolchain_id, digest_bytes(key));
  kiln_error *error = NULL;
  bytes prelude = {0};
  database_enter(db, DATABASE_READ, &error);
  sqlite3_stmt *row = database_query(db, "SELECT blob, checksum FROM preludes WHERE key = ?",
                                     SQL_VALUES(SQL_BLOB(digest_bytes(&row_key))));
  if (row) {
    int64_t checksum = 0;
    prelude = blob_get(db, sqlite3_column_int64(row, 0), memory, &checksum);
    if (blob_tie(digest_bytes(&row_key), (bytes){0}, checksum) != sqlite3_column_int64(row, 1))
      database_report_damage(db, "prelude");
  }
  if (!database_leave(db)) prelude = (bytes){0};
  database_tolerate(db, &error);
  return prelude;
}

void store_put_prelude(store *cache, const digest *toolchain_id, const digest *key, bytes prelude) {
  database *db = &cache->disk;
  const digest row_key = digest_of_pair(toolchain_id, digest_bytes(key)), name = digest_of(prelude);
  const digest_name toolchain_name = digest_to_name(toolchain_id);
  kiln_error *error = NULL;
  database_enter(db, DATABASE_WRITE, &error);
  // No two preludes have the same bytes, so the one that this replaces would be left unused.
  database_query(db, "DELETE FROM blobs WHERE id = (SELECT blob FROM preludes WHERE key = ?)",
                 SQL_VALUES(SQL_BLOB(digest_bytes(&row_key))));
  const blob stored = blob_put(db, &name, prelude);
  database_query(
      db, "INSERT OR REPLACE INTO preludes (key, toolchain, blob, checksum) VALUES (?, ?, ?, ?)",
      SQL_VALUES(SQL_BLOB(digest_bytes(&row_key)), SQL_TEXT(toolchain_name.text),
                 SQL_INTEGER(stored.id),
                 SQL_INTEGER(blob_tie(digest_bytes(&row_key), (bytes){0}, stored.checksum))));
  database_leave(db);
  database_tolerate(db, &error);
}

const toolchain *store_find_toolchain(store *cache, const char *site, arena *memory) {
  kiln_error *error = NULL;
  database_enter(&cache->disk, DATABASE_READ, &error);
  const toolchain *tools = toolchain_from_record(memory, fact_get(&cache->disk, site));
  database_leave(&cache->disk);
  database_tolerate(&cache->disk, &error);
  return tools;
}

void store_put_toolchain(store *cache, const char *site, bytes record) {
  kiln_error *error = NULL;
  database_enter(&cache->disk, DATABASE_WRITE, &error);
  fact_put(&cache->disk, site, record);
  database_leave(&cache->disk);
  database_tolerate(&cache->disk, &error);
}

entry *store_find_key(store *cache, const char *prefix, kiln_error **error) {
  candidate found = {0};
  if (!*prefix || prefix[strspn(prefix, "0123456789abcdefABCDEF")])
    error_set(error, KILN_ERROR_INPUT, "'%s' is not a key, which has hexadecimal digits", prefix);
  entries_by_prefix(&cache->disk, prefix, &found, error);
  if (!found.value) error_set(error, KILN_ERROR_NOT_FOUND, "no entry's key starts with %s", prefix);
  if (!*error && entries_complete(&cache->disk, &found, error)) return found.value;
  entry_release(found.value);
  return NULL;
}

bool store_find_job(store *cache, const char *key, arena *memory, job *out, kiln_error **error) {
  database *db = &cache->disk;
  database_enter(db, DATABASE_READ, error);
  sqlite3_stmt *row =
      database_query(db, "SELECT job FROM entries WHERE key = ?", SQL_VALUES(SQL_TEXT(key)));
  if (row) {
    const bytes stored = column_bytes(row, 0);
    codec io =
        codec_reader((bytes){arena_copy(memory, stored.data, stored.size), stored.size}, memory);
    if (arena_check(memory, error)) job_codec_identity(&io, out);
    if (!codec_finished(&io)) database_report_damage(db, "entry");
  } else {
    error_set(error, KILN_ERROR_NOT_FOUND, "the entry %s is not in the cache", key);
  }
  return database_leave(db);
}

bytes store_find_source(store *cache, const digest *content, arena *memory, kiln_error **error) {
  database *db = &cache->disk;
  int64_t checksum = 0;
  database_enter(db, DATABASE_READ, error);
  const bytes text = blob_get(db, blob_id(db, content), memory, &checksum);
  database_leave(db);
  return text;
}

bool store_measure(store *cache, kiln_stats *stats, kiln_error **error) {
  database *db = &cache->disk;
  stats->cache_file = db->path ? db->path : "";
  database_enter(db, DATABASE_READ, error);
  sqlite3_stmt *row = database_query(
      db,
      "SELECT count(*), total(seconds),"
      " (SELECT sum(size) FROM blobs WHERE id IN (SELECT code FROM entries)),"
      " (SELECT count(*) FROM preludes),"
      " (SELECT sum(size) FROM blobs WHERE id IN (SELECT blob FROM preludes)),"
      " (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM entries",
      NULL);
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

bool store_check_writable(store *cache, kiln_error **error) {
  database_enter(&cache->disk, DATABASE_WRITE, error);
  database_query(&cache->disk, "DELETE FROM local_facts WHERE subject = ''", NULL);
  return database_leave(&cache->disk);
}
