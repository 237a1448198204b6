#include "store/facts.h"

#include "store/blobs.h"

#include <string.h>

static int64_t fact_checksum(const char *subject, bytes fact) {
  return blob_tie((bytes){subject, strlen(subject)}, fact, 0);
}

bytes fact_get(database *db, const char *subject) {
  sqlite3_stmt *row = database_query(db, "SELECT fact, checksum FROM local_facts WHERE subject = ?",
                                     SQL_VALUES(SQL_TEXT(subject)));
  const bool intact =
      row && fact_checksum(subject, column_bytes(row, 0)) == sqlite3_column_int64(row, 1);
  return intact ? column_bytes(row, 0) : (bytes){"", 0};
}

void fact_put(database *db, const char *subject, bytes fact) {
  database_query(
      db, "INSERT OR REPLACE INTO local_facts (subject, checksum, fact) VALUES (?, ?, ?)",
      SQL_VALUES(SQL_TEXT(subject), SQL_INTEGER(fact_checksum(subject, fact)), SQL_BLOB(fact)));
}

void facts_limit_files(database *db, uint64_t most) {
  if ((uint64_t)database_number(db, "SELECT count(*) FROM local_facts", nullptr) > most)
    database_query(db, "DELETE FROM local_facts WHERE subject GLOB '/*'", nullptr);
}
