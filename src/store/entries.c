#include "store/entries.h"

#include "store/blobs.h"

#include <string.h>

#define SUMMARY_COLUMNS "id, key, kernel, target, params, toolchain, size, created, seconds"
#define CANDIDATE_COLUMNS SUMMARY_COLUMNS ", code, checksum, record, job_key"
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
  CODE,
  CHECKSUM,
  RECORD,
  JOB_KEY
};

// Rows that a listing holds at once; it lets go of the database while its visitor runs.
enum { PAGE_SIZE = 256 };

static kiln_entry read_summary(sqlite3_stmt *row, arena *memory) {
  const char *params = column_text(row, PARAMS);
  return (kiln_entry){
      .key = arena_text(memory, column_text(row, KEY)),
      .kernel = arena_text(memory, column_text(row, KERNEL)),
      .target = arena_text(memory, column_text(row, TARGET)),
      .params = strings_list(*params ? strings_split(memory, params, "\n") : (strings){0}),
      .toolchain = arena_text(memory, column_text(row, TOOLCHAIN)),
      .size = (size_t)sqlite3_column_int64(row, SIZE),
      .created = sqlite3_column_int64(row, CREATED),
      .compile_seconds = sqlite3_column_double(row, SECONDS)};
}

static void read_candidate(database *db, sqlite3_stmt *row, candidate *found) {
  *found = (candidate){0};
  if (!row) return;
  const bytes job_key = column_bytes(row, JOB_KEY);
  found->id = sqlite3_column_int64(row, ID);
  found->code_blob = sqlite3_column_int64(row, CODE);
  found->checksum = sqlite3_column_int64(row, CHECKSUM);
  found->value = job_key.size == DIGEST_SIZE ? entry_from_record(column_bytes(row, RECORD)) : NULL;
  if (!found->value) {
    database_report_damage(db, "entry");
    return;
  }
  memcpy(&found->job_key, job_key.data, DIGEST_SIZE);
  found->value->summary = read_summary(row, &found->value->memory);
}

void entries_for_job(database *db, const digest *job_key, int64_t before, candidate *found,
                     kiln_error **error) {
  database_enter(db, DATABASE_READ, error);
  sqlite3_stmt *row = database_query(
      db, "SELECT " CANDIDATE_COLUMNS " FROM entries WHERE job_key = ? AND id < ? ORDER BY id DESC",
      SQL_VALUES(SQL_BLOB(digest_bytes(job_key)), SQL_INTEGER(before)));
  read_candidate(db, row, found);
  // The checksum is to vouch for the key that was asked for, not the one that the row claims.
  found->job_key = *job_key;
  database_leave(db);
}

void entries_by_prefix(database *db, const char *prefix, candidate *found, kiln_error **error) {
  database_enter(db, DATABASE_READ, error);
  sqlite3_stmt *row = database_query(db,
                                     "SELECT " CANDIDATE_COLUMNS " FROM entries"
                                     " WHERE key >= lower(?1) AND key < lower(?1) || 'g'",
                                     SQL_VALUES(SQL_TEXT(prefix)));
  read_candidate(db, row, found);
  if (found->value && database_next(db, row))
    error_set(error, KILN_ERROR_INPUT, "several keys start with %s, among them %s and %s", prefix,
              found->value->summary.key, column_text(row, KEY));
  database_leave(db);
}

bool entries_complete(database *db, candidate *found, kiln_error **error) {
  entry *value = found->value;
  int64_t code_checksum = 0;
  database_enter(db, DATABASE_READ, error);
  value->code = blob_get(db, found->code_blob, &value->memory, &code_checksum);
  if (blob_tie(digest_bytes(&found->job_key), value->record, code_checksum) != found->checksum)
    database_report_damage(db, "entry");
  return database_leave(db);
}

static void put_source(database *db, int64_t entry_id, const digest *name, bytes text) {
  const blob stored = blob_put(db, name, text);
  database_query(db, "INSERT OR IGNORE INTO entry_sources (entry, blob) VALUES (?, ?)",
                 SQL_VALUES(SQL_INTEGER(entry_id), SQL_INTEGER(stored.id)));
}

static int64_t put_row(database *db, const digest *job_key, const entry *made, const char *params,
                       bytes identity) {
  const kiln_entry *summary = &made->summary;
  const digest code_name = digest_of(made->code);
  const blob code = blob_put(db, &code_name, made->code);
  const int64_t checksum = blob_tie(digest_bytes(job_key), made->record, code.checksum);
  // A row with this key is damaged or another process's copy; either way it keeps its id.
  database_query(
      db,
      "INSERT OR REPLACE INTO entries (" CANDIDATE_COLUMNS ", job)"
      " VALUES ((SELECT id FROM entries WHERE key = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      SQL_VALUES(SQL_TEXT(summary->key), SQL_TEXT(summary->kernel), SQL_TEXT(summary->target),
                 SQL_TEXT(params), SQL_TEXT(summary->toolchain), SQL_INTEGER(summary->size),
                 SQL_INTEGER(summary->created), SQL_REAL(summary->compile_seconds),
                 SQL_INTEGER(code.id), SQL_INTEGER(checksum), SQL_BLOB(made->record),
                 SQL_BLOB(digest_bytes(job_key)), SQL_BLOB(identity)));
  return database_number(db, "SELECT last_insert_rowid()", NULL);
}

bool entries_put(database *db, const digest *job_key, const job *request, const entry *made,
                 file_texts texts, kiln_error **error) {
  arena memory = {0};
  const char *params = strings_join(&memory, made->summary.params, "\n");
  arena_check(&memory, error);
  database_enter(db, DATABASE_WRITE, error);
  const int64_t id = put_row(db, job_key, made, params, request->identity);
  put_source(db, id, &request->source.content, request->source.text);
  EACH(header, request->headers) put_source(db, id, &header->content, header->text);
  for (size_t i = 0; i < made->inputs.count && i < texts.count; i++)
    if (input_is_users(&made->inputs.items[i]))
      put_source(db, id, &made->inputs.items[i].content, texts.items[i]);
  arena_free(&memory);
  return database_leave(db);
}

static size_t read_page(database *db, int64_t *after, kiln_entry *page, arena *memory,
                        kiln_error **error) {
  size_t count = 0;
  database_enter(db, DATABASE_READ, error);
  for (sqlite3_stmt *row =
           database_query(db, "SELECT " SUMMARY_COLUMNS " FROM entries WHERE id > ? ORDER BY id",
                          SQL_VALUES(SQL_INTEGER(*after)));
       row && count < PAGE_SIZE; row = database_next(db, row)) {
    page[count++] = read_summary(row, memory);
    *after = sqlite3_column_int64(row, ID);
  }
  return database_leave(db) && arena_check(memory, error) ? count : 0;
}

bool entries_list(database *db, bool (*visit)(void *user, const kiln_entry *entry), void *user,
                  kiln_error **error) {
  int64_t after = 0;
  for (bool going = true; going;) {
    arena memory = {0};
    kiln_entry page[PAGE_SIZE];
    const size_t count = read_page(db, &after, page, &memory, error);
    going = count > 0;
    for (size_t i = 0; going && i < count; i++) going = visit(user, &page[i]);
    arena_free(&memory);
  }
  return !*error;
}
