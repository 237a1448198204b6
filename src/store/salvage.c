#include "store/salvage.h"

// Past so many unreadable rows on end, the rest of a table is taken to be gone.
enum { MOST_FAILURES = 100000 };

// Row by row and each on its own, since one bad page fails a statement and its whole transaction.
static const struct {
  const char *next, *copy;
} tables[] = {
    {"SELECT id FROM old.blobs WHERE id > ? ORDER BY id LIMIT 1",
     "INSERT OR IGNORE INTO main.blobs SELECT * FROM old.blobs WHERE id = ?"},
    {"SELECT id FROM old.entries WHERE id > ? ORDER BY id LIMIT 1",
     "INSERT OR IGNORE INTO main.entries SELECT * FROM old.entries WHERE id = ?"},
    {"SELECT id FROM main.entries WHERE id > ? ORDER BY id LIMIT 1",
     "INSERT OR IGNORE INTO main.entry_sources SELECT * FROM old.entry_sources WHERE entry = ?"}};

static void copy_table(sqlite3 *handle, const char *next_sql, const char *copy_sql) {
  sqlite3_stmt *next = nullptr, *copy = nullptr;
  const bool ready = sqlite3_prepare_v2(handle, next_sql, -1, &next, nullptr) == SQLITE_OK &&
                     sqlite3_prepare_v2(handle, copy_sql, -1, &copy, nullptr) == SQLITE_OK;
  for (int64_t id = 0, failures = 0; ready && failures < MOST_FAILURES && id < INT64_MAX;) {
    sqlite3_bind_int64(next, 1, id);
    const int status = sqlite3_step(next);
    if (status == SQLITE_DONE) break;
    const int64_t found = status == SQLITE_ROW ? sqlite3_column_int64(next, 0) : 0;
    sqlite3_reset(next);
    failures = found > id ? 0 : failures + 1;
    id = found > id ? found : id + 1;
    sqlite3_bind_int64(copy, 1, id);
    sqlite3_step(copy);
    sqlite3_reset(copy);
  }
  sqlite3_finalize(next);
  sqlite3_finalize(copy);
}

bool salvage(database *db, const char *damaged, kiln_error **error) {
  kiln_error *unreadable = nullptr;
  database_enter(db, DATABASE_READ, error);
  db->error = *error ? error : &unreadable;
  // This lets SQLite read a file that is shorter than its header says.
  database_query(db, "PRAGMA writable_schema = ON", nullptr);
  database_query(db, "ATTACH ? AS old", SQL_VALUES(SQL_TEXT(damaged)));
  for (size_t i = 0; i < COUNT_OF(tables) && !*db->error; i++)
    copy_table(db->link.handle, tables[i].next, tables[i].copy);
  kiln_error_clear(&unreadable);
  db->error = error;
  database_disconnect(db);
  return database_leave(db);
}
