#include "store/preludes.h"

#include "store/blobs.h"

bytes preludes_get(database *db, bytes key, arena *memory, int64_t *id) {
  sqlite3_stmt *row = database_query(db, "SELECT blob, checksum FROM preludes WHERE key = ?",
                                     SQL_VALUES(SQL_BLOB(key)));
  if (!row) return (bytes){};
  int64_t checksum = 0;
  const int64_t blob_number = sqlite3_column_int64(row, 0);
  const bytes prelude = blob_get(db, blob_number, memory, &checksum);
  if (blob_tie(key, (bytes){}, checksum) != sqlite3_column_int64(row, 1))
    database_report_damage(db, "prelude");
  if (*db->error) return (bytes){};
  *id = -blob_number;
  return prelude;
}

int64_t preludes_put(database *db, bytes key, const char *toolchain_name, bytes prelude) {
  const digest name = digest_of(prelude);
  database_query(db, "DELETE FROM preludes WHERE key = ?", SQL_VALUES(SQL_BLOB(key)));
  const blob stored = blob_put(db, &name, prelude);
  database_query(db, "INSERT INTO preludes (key, toolchain, blob, checksum) VALUES (?, ?, ?, ?)",
                 SQL_VALUES(SQL_BLOB(key), SQL_TEXT(toolchain_name), SQL_INTEGER(stored.id),
                            SQL_INTEGER(blob_tie(key, (bytes){}, stored.checksum))));
  return -stored.id;
}
