#include "store/eviction.h"

#include "base/clock.h"

#include <sys/param.h>

enum { ROWS_AT_ONCE = 256, MOST_SLACK = 4 << 20 };
constexpr double MOST_SECONDS = 1;

void eviction_note_new(database *db, int64_t id) {
  // What is hit from now on is more recent than this.
  db->usage->period++;
  database_query(db, "INSERT OR REPLACE INTO uses (id, used) VALUES (?, ?)",
                 SQL_VALUES(SQL_INTEGER(id), SQL_INTEGER(clock_date())));
}

void eviction_delete(database *db, int64_t id, kiln_removed *removed) {
  database_query(
      db, id > 0 ? "DELETE FROM entries WHERE id = ?" : "DELETE FROM preludes WHERE blob = -?",
      SQL_VALUES(SQL_INTEGER(id)));
  *(id > 0 ? &removed->entries : &removed->preludes) +=
      (uint64_t)database_number(db, "SELECT changes()", nullptr);
  database_query(db, "DELETE FROM uses WHERE id = ?", SQL_VALUES(SQL_INTEGER(id)));
}

uint64_t eviction_size_in_use(database *db) {
  const int64_t pages = database_number(db, "PRAGMA page_count", nullptr) -
                        database_number(db, "PRAGMA freelist_count", nullptr);
  return (uint64_t)(pages * database_number(db, "PRAGMA page_size", nullptr));
}

void eviction_shrink(database *db) {
  for (sqlite3_stmt *step = database_query(db, "PRAGMA incremental_vacuum", nullptr); step;)
    step = database_next(db, step);
}

void eviction_gather_uses(database *db, database_use patience) {
  arena memory = {};
  kiln_error *error = nullptr;
  database_enter(db, patience, &error);
  const uses taken = error ? (uses){} : usage_take(db->usage, &memory);
  const int64_t now = clock_date();
  EACH(each, taken)
    database_query(db, "UPDATE uses SET used = ?2 WHERE id = ?1 AND used < ?2",
                   SQL_VALUES(SQL_INTEGER(each->id), SQL_INTEGER(MIN(each->time, now))));
  database_leave(db);
  kiln_error_clear(&error);
  arena_free(&memory);
}

// Returns whether there is more to do.
static bool evict_some(database *db, uint64_t size, int64_t spared, kiln_removed *removed) {
  for (int row = 0; row < ROWS_AT_ONCE; row++) {
    if (eviction_size_in_use(db) <= size) return false;
    const int64_t oldest =
        database_number(db, "SELECT id FROM uses WHERE id != ? ORDER BY used LIMIT 1",
                        SQL_VALUES(SQL_INTEGER(spared)));
    if (!oldest) return false;
    eviction_delete(db, oldest, removed);
  }
  return true;
}

bool eviction_make_room(database *db, uint64_t limit, int64_t spared, kiln_error **error) {
  eviction_gather_uses(db, DATABASE_WRITE);
  const double end = clock_now() + MOST_SECONDS;
  for (bool more = true; more && clock_now() < end;) {
    kiln_removed removed = {};
    database_enter(db, DATABASE_WRITE, error);
    more = evict_some(db, limit - MIN(limit / 16, MOST_SLACK), spared, &removed);
    eviction_shrink(db);
    if (!database_leave(db)) return false;
    usage_count(db->usage, COUNTER_EVICTIONS, removed.entries);
  }
  return true;
}
