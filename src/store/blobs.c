#include "store/blobs.h"

int64_t blob_id(database *db, const digest *name) {
  return database_number(db, "SELECT id FROM blobs WHERE digest = ?",
                         SQL_VALUES(SQL_BLOB(digest_bytes(name))));
}

blob blob_put(database *db, const digest *name, bytes content) {
  blob stored = {.checksum = checksum_of(content)};
  database_query(db,
                 "INSERT INTO blobs (digest, checksum, size, data) VALUES (?1, ?2, ?3, ?4)"
                 " ON CONFLICT (digest) DO UPDATE SET checksum = ?2, size = ?3, data = ?4"
                 " WHERE checksum IS NOT ?2 OR data IS NOT ?4",
                 SQL_VALUES(SQL_BLOB(digest_bytes(name)), SQL_INTEGER(stored.checksum),
                            SQL_INTEGER(content.size), SQL_BLOB(content)));
  stored.id = blob_id(db, name);
  return stored;
}

bytes blob_from_row(database *db, sqlite3_stmt *row, int column, arena *memory, int64_t *checksum) {
  const bytes stored = row ? column_bytes(row, column) : (bytes){"", 0};
  *checksum = checksum_of(stored);
  if (!row || *checksum != sqlite3_column_int64(row, column + 1))
    database_report_damage(db, "blob");
  const char *copy = *db->error ? "" : arena_copy(memory, stored.data, stored.size);
  arena_check(memory, db->error);
  return (bytes){copy, *db->error ? 0 : stored.size};
}

bytes blob_get(database *db, int64_t id, arena *memory, int64_t *checksum) {
  sqlite3_stmt *row = database_query(db, "SELECT data, checksum FROM blobs WHERE id = ?",
                                     SQL_VALUES(SQL_INTEGER(id)));
  return blob_from_row(db, row, 0, memory, checksum);
}

int64_t blob_tie(bytes key, bytes record, int64_t blob_checksum) {
  const int64_t parts[] = {checksum_of(key), checksum_of(record), blob_checksum};
  return checksum_of((bytes){(const char *)parts, sizeof parts});
}
