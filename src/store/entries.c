#include "store/entries.h"

#include "base/clock.h"
#include "store/blobs.h"

#define WHOLE_ENTRY "SELECT " SUMMARY_COLUMNS ", record, e.checksum, data, b.checksum"
#define WITH_CODE " FROM entries e LEFT JOIN blobs b ON b.id = code"
enum {
  ID,
  KEY,
  KERNEL,
  TARGET,
  PARAMS,
  TOOLCHAIN,
  SIZE,
  CREATED,
  SECONDS,
  RECORD,
  TIE,
  CODE,
  CODE_CHECKSUM,
  JOB_KEY,
  USED
};

// Damage must not make a number that overflows the counts.
static double plausible_seconds(double seconds) {
  return seconds >= 0 && seconds < 1e9 ? seconds : 0;
}

kiln_entry entries_summary(sqlite3_stmt *row, arena *memory) {
  const char *params = column_text(row, PARAMS);
  const int64_t created = sqlite3_column_int64(row, CREATED);
  return (kiln_entry){
      .key = arena_text(memory, column_text(row, KEY)),
      .kernel = arena_text(memory, column_text(row, KERNEL)),
      .target = arena_text(memory, column_text(row, TARGET)),
      .params = strings_list(*params ? strings_split(memory, params, "\n") : (strings){0}),
      .toolchain = arena_text(memory, column_text(row, TOOLCHAIN)),
      .size = (size_t)sqlite3_column_int64(row, SIZE),
      .created = created,
      .compile_seconds = plausible_seconds(sqlite3_column_double(row, SECONDS)),
      .used = created};
}

static entry *read_record(database *db, sqlite3_stmt *row) {
  entry *found = row ? entry_from_record(column_bytes(row, RECORD)) : NULL;
  if (row && !found) database_report_damage(db, "entry");
  if (!found) return NULL;
  found->id = sqlite3_column_int64(row, ID);
  found->summary = entries_summary(row, &found->memory);
  return found;
}

static entry *read_whole(database *db, sqlite3_stmt *row, bytes job_key) {
  entry *found = read_record(db, row);
  if (!found) return NULL;
  int64_t checksum = 0;
  found->code = blob_from_row(db, row, CODE, &found->memory, &checksum);
  if (blob_tie(job_key, found->record, checksum) != sqlite3_column_int64(row, TIE))
    database_report_damage(db, "entry");
  if (!*db->error) return found;
  entry_release(found);
  return NULL;
}

entry *entries_for_job(database *db, const digest *job_key, int64_t *id) {
  sqlite3_stmt *row =
      database_query(db, WHOLE_ENTRY WITH_CODE " WHERE job_key = ? AND e.id < ? ORDER BY e.id DESC",
                     SQL_VALUES(SQL_BLOB(digest_bytes(job_key)), SQL_INTEGER(*id)));
  // A damaged index must not lead in a circle.
  const int64_t next = row ? sqlite3_column_int64(row, ID) : 0;
  *id = next < *id ? next : 0;
  // The checksum is to vouch for the key that was asked for, not the one that the row claims.
  entry *found = read_whole(db, row, digest_bytes(job_key));
  if (found) found->summary.used = time(NULL);
  return found;
}

entry *entries_by_id(database *db, int64_t id) {
  sqlite3_stmt *row = database_query(
      db, WHOLE_ENTRY ", job_key, used" WITH_CODE " LEFT JOIN uses u ON u.id = e.id WHERE e.id = ?",
      SQL_VALUES(SQL_INTEGER(id)));
  entry *found = row ? read_whole(db, row, column_bytes(row, JOB_KEY)) : NULL;
  if (found && sqlite3_column_int64(row, USED))
    found->summary.used = sqlite3_column_int64(row, USED) / MICROSECONDS;
  return found;
}

entry *entries_record(database *db, int64_t id) {
  return read_record(
      db, database_query(db, "SELECT " SUMMARY_COLUMNS ", record FROM entries e WHERE id = ?",
                         SQL_VALUES(SQL_INTEGER(id))));
}

int64_t entries_by_prefix(database *db, const char *prefix) {
  sqlite3_stmt *row = database_query(
      db, "SELECT id, key FROM entries WHERE key >= lower(?1) AND key < lower(?1) || 'g'",
      SQL_VALUES(SQL_TEXT(prefix)));
  if (!row) return 0;
  const int64_t id = sqlite3_column_int64(row, ID);
  digest_name first = {0};
  strncpy(first.text, column_text(row, KEY), DIGEST_NAME_DIGITS);
  if (database_next(db, row))
    error_set(db->error, KILN_ERROR_INPUT, "several keys start with %s, among them %s and %s",
              prefix, first.text, column_text(row, KEY));
  return id;
}

bool entries_job(database *db, int64_t id, arena *memory, job *out) {
  sqlite3_stmt *row =
      database_query(db, "SELECT job FROM entries WHERE id = ?", SQL_VALUES(SQL_INTEGER(id)));
  if (!row) return false;
  const bytes stored = column_bytes(row, 0);
  codec io =
      codec_reader((bytes){arena_copy(memory, stored.data, stored.size), stored.size}, memory);
  if (arena_check(memory, db->error)) job_codec_identity(&io, out);
  if (!codec_finished(&io)) database_report_damage(db, "entry");
  return !*db->error;
}

static void put_source(database *db, int64_t entry_id, const digest *name, bytes text) {
  const blob stored = blob_put(db, name, text);
  database_query(db, "INSERT OR IGNORE INTO entry_sources (entry, blob) VALUES (?, ?)",
                 SQL_VALUES(SQL_INTEGER(entry_id), SQL_INTEGER(stored.id)));
}

static int64_t put_row(database *db, const digest *job_key, const entry *made, const char *params,
                       bytes identity) {
  const kiln_entry *summary = &made->summary;
  // A row with this key is damaged, or another process's copy.
  database_query(db, "DELETE FROM entries WHERE key = ?", SQL_VALUES(SQL_TEXT(summary->key)));
  const digest code_name = digest_of(made->code);
  const blob code = blob_put(db, &code_name, made->code);
  const int64_t checksum = blob_tie(digest_bytes(job_key), made->record, code.checksum);
  database_query(
      db,
      "INSERT INTO entries (key, kernel, target, params, toolchain, size, created, seconds, code,"
      " checksum, record, job_key, job) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      SQL_VALUES(SQL_TEXT(summary->key), SQL_TEXT(summary->kernel), SQL_TEXT(summary->target),
                 SQL_TEXT(params), SQL_TEXT(summary->toolchain), SQL_INTEGER(summary->size),
                 SQL_INTEGER(summary->created), SQL_REAL(summary->compile_seconds),
                 SQL_INTEGER(code.id), SQL_INTEGER(checksum), SQL_BLOB(made->record),
                 SQL_BLOB(digest_bytes(job_key)), SQL_BLOB(identity)));
  return database_number(db, "SELECT last_insert_rowid()", NULL);
}

int64_t entries_put(database *db, const digest *job_key, const job *request, const entry *made,
                    file_texts texts) {
  arena memory = {0};
  const char *params = strings_join(&memory, made->summary.params, "\n");
  arena_check(&memory, db->error);
  const int64_t id = put_row(db, job_key, made, params, request->identity);
  put_source(db, id, &request->source.content, request->source.text);
  EACH(header, request->headers) put_source(db, id, &header->content, header->text);
  for (size_t i = 0; i < made->inputs.count && i < texts.count; i++)
    if (input_is_users(&made->inputs.items[i]))
      put_source(db, id, &made->inputs.items[i].content, texts.items[i]);
  arena_free(&memory);
  return id;
}
