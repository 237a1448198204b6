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
  USED,
  SEAL = USED
};

// Damage must not make a number that overflows the counts.
static double plausible_seconds(double seconds) {
  return seconds >= 0 && seconds < 1e9 ? seconds : 0;
}

kiln_entry entries_summary(sqlite3_stmt *row, arena *memory) {
  const char *params = column_text(row, PARAMS);
  const int64_t created = sqlite3_column_int64(row, CREATED);
  return (kiln_entry){.key = arena_text(memory, column_text(row, KEY)),
                      .kernel = arena_text(memory, column_text(row, KERNEL)),
                      .target = arena_text(memory, column_text(row, TARGET)),
                      .params =
                          strings_list(*params ? strings_split(memory, params, "\n") : (strings){}),
                      .toolchain = arena_text(memory, column_text(row, TOOLCHAIN)),
                      .size = (size_t)sqlite3_column_int64(row, SIZE),
                      .created = created,
                      .compile_seconds = plausible_seconds(sqlite3_column_double(row, SECONDS)),
                      .used = created};
}

static entry *read_record(database *db, sqlite3_stmt *row) {
  entry *found = row ? entry_from_record(column_bytes(row, RECORD)) : nullptr;
  if (row && !found) database_report_damage(db, "entry");
  if (!found) return nullptr;
  found->id = sqlite3_column_int64(row, ID);
  found->summary = entries_summary(row, &found->memory);
  return found;
}

static entry *read_whole(database *db, sqlite3_stmt *row, bytes job_key) {
  entry *found = read_record(db, row);
  if (!found) return nullptr;
  int64_t checksum = 0;
  found->code = blob_from_row(db, row, CODE, &found->memory, &checksum);
  if (blob_tie(job_key, found->record, checksum) != sqlite3_column_int64(row, TIE))
    database_report_damage(db, "entry");
  if (!*db->error) return found;
  entry_release(found);
  return nullptr;
}

// A damaged index must not lead in a circle.
static void step_down(sqlite3_stmt *row, int64_t *id) {
  const int64_t next = row ? sqlite3_column_int64(row, ID) : 0;
  *id = next < *id ? next : 0;
}

entry *entries_for_job(database *db, const digest *job_key, int64_t *id) {
  sqlite3_stmt *row =
      database_query(db, WHOLE_ENTRY WITH_CODE " WHERE job_key = ? AND e.id < ? ORDER BY e.id DESC",
                     SQL_VALUES(SQL_BLOB(digest_bytes(job_key)), SQL_INTEGER(*id)));
  step_down(row, id);
  // The checksum is to vouch for the key that was asked for, not the one that the row claims.
  entry *found = read_whole(db, row, digest_bytes(job_key));
  if (found) found->summary.used = time(nullptr);
  return found;
}

static int64_t seal_of(const digest *lookup, bytes job_key, const entry *sealed) {
  const char *name = sealed->summary.toolchain;
  return blob_tie(digest_bytes(lookup), job_key, checksum_of((bytes){name, strlen(name)}));
}

entry *entries_in_pack(database *db, const digest *lookup, int64_t *id, digest *job_key) {
  sqlite3_stmt *row = database_query(
      db,
      WHOLE_ENTRY
      ", job_key, seal FROM portable p CROSS JOIN entries e ON e.id = entry"
      " LEFT JOIN blobs b ON b.id = code WHERE lookup = ? AND entry < ? ORDER BY entry DESC",
      SQL_VALUES(SQL_BLOB(digest_bytes(lookup)), SQL_INTEGER(*id)));
  step_down(row, id);
  const bytes key = row ? column_bytes(row, JOB_KEY) : (bytes){};
  entry *found = read_whole(db, row, key);
  if (!found) return nullptr;
  if (key.size == sizeof *job_key &&
      seal_of(lookup, key, found) == sqlite3_column_int64(row, SEAL)) {
    memcpy(job_key, key.data, sizeof *job_key);
    return found;
  }
  database_report_damage(db, "entry");
  entry_release(found);
  return nullptr;
}

static bool is_sealed(database *db, const entry *found, const digest *job_key,
                      const job *made_for) {
  const digest lookup = job_portable_hash(made_for);
  return database_number(db, "SELECT seal FROM portable WHERE lookup = ? AND entry = ?",
                         SQL_VALUES(SQL_BLOB(digest_bytes(&lookup)), SQL_INTEGER(found->id))) ==
         seal_of(&lookup, digest_bytes(job_key), found);
}

entry *entries_by_id(database *db, int64_t id) {
  sqlite3_stmt *row = database_query(
      db, WHOLE_ENTRY ", job_key, used" WITH_CODE " LEFT JOIN uses u ON u.id = e.id WHERE e.id = ?",
      SQL_VALUES(SQL_INTEGER(id)));
  entry *found = row ? read_whole(db, row, column_bytes(row, JOB_KEY)) : nullptr;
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
  digest_name first = {};
  strncpy(first.text, column_text(row, KEY), DIGEST_NAME_DIGITS);
  if (database_next(db, row))
    error_set(db->error, KILN_ERROR_INPUT, "several keys start with %s, among them %s and %s",
              prefix, first.text, column_text(row, KEY));
  return id;
}

static bool decode_job(database *db, bytes identity, arena *memory, job *out) {
  codec io = codec_reader(identity, memory);
  if (arena_check(memory, db->error)) job_codec_identity(&io, out);
  if (!codec_finished(&io)) database_report_damage(db, "entry");
  return !*db->error;
}

static bytes copy_column(sqlite3_stmt *row, int column, arena *memory) {
  const bytes stored = column_bytes(row, column);
  return (bytes){arena_copy(memory, stored.data, stored.size), stored.size};
}

#define JOB_OF_ENTRY "SELECT job, job_key FROM entries WHERE id = ?"

bool entries_job(database *db, int64_t id, arena *memory, job *out) {
  sqlite3_stmt *row = database_query(db, JOB_OF_ENTRY, SQL_VALUES(SQL_INTEGER(id)));
  return row && decode_job(db, copy_column(row, 0, memory), memory, out);
}

static void read_sources(database *db, int64_t id, parcel *out) {
  for (sqlite3_stmt *row = database_query(db,
                                          "SELECT data, checksum FROM entry_sources LEFT JOIN "
                                          "blobs ON id = blob WHERE entry = ? ORDER BY digest",
                                          SQL_VALUES(SQL_INTEGER(id)));
       row; row = database_next(db, row)) {
    const bytes text = blob_from_row(db, row, 0, &out->memory, &(int64_t){});
    PUSH(&out->memory, out->sources, (source_file){"", text, digest_of(text)});
  }
}

static bool is_consistent(database *db, const parcel *read, const job *made_for) {
  entry *found = read->value;
  const digest_name key = entry_key(found, &read->job_key);
  return text_equal(key.text, found->summary.key) && found->summary.size == found->code.size &&
         text_equal(made_for->target.id, found->summary.target) &&
         (db->place.kind == LOCATION_CACHE || is_sealed(db, found, &read->job_key, made_for));
}

bool entries_get(database *db, int64_t id, bool with_sources, parcel *out) {
  *out = (parcel){.value = entries_by_id(db, id)};
  sqlite3_stmt *row =
      out->value ? database_query(db, JOB_OF_ENTRY, SQL_VALUES(SQL_INTEGER(id))) : nullptr;
  if (!row) return false;
  job made_for = {};
  out->identity = copy_column(row, 0, &out->memory);
  if (column_bytes(row, 1).size == sizeof out->job_key)
    memcpy(&out->job_key, column_bytes(row, 1).data, sizeof out->job_key);
  if (decode_job(db, out->identity, &out->memory, &made_for) && !is_consistent(db, out, &made_for))
    database_report_damage(db, "entry");
  if (with_sources) read_sources(db, id, out);
  return arena_check(&out->memory, db->error) && !*db->error;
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
  return database_number(db, "SELECT last_insert_rowid()", nullptr);
}

static void put_seal(database *db, int64_t id, const parcel *added, arena *memory) {
  job made_for = {};
  if (!decode_job(db, added->identity, memory, &made_for)) return;
  const digest lookup = job_portable_hash(&made_for);
  database_query(
      db, "INSERT INTO portable (lookup, entry, seal) VALUES (?, ?, ?)",
      SQL_VALUES(SQL_BLOB(digest_bytes(&lookup)), SQL_INTEGER(id),
                 SQL_INTEGER(seal_of(&lookup, digest_bytes(&added->job_key), added->value))));
}

int64_t entries_put(database *db, const parcel *added) {
  arena memory = {};
  const char *params = strings_join(&memory, added->value->summary.params, "\n");
  arena_check(&memory, db->error);
  arena_check(&added->memory, db->error);
  const int64_t id = put_row(db, &added->job_key, added->value, params, added->identity);
  EACH(source, added->sources) put_source(db, id, &source->content, source->text);
  if (db->place.kind != LOCATION_CACHE) put_seal(db, id, added, &memory);
  arena_free(&memory);
  return id;
}
