#include "store/trials.h"

#define PROBLEM(of)                                                                                \
  SQL_TEXT((of)->kernel), SQL_TEXT((of)->params), SQL_TEXT((of)->file), SQL_TEXT((of)->processor), \
      SQL_TEXT((of)->device), SQL_TEXT((of)->size), SQL_TEXT((of)->basis)
#define IS_PROBLEM                                                                                 \
  " WHERE (kernel, params, file, processor, device, size, basis) = (?, ?, ?, ?, ?, ?, ?)"
#define MATCHES                                                                                    \
  " params = ifnull(?2, params) AND file = ifnull(?3, file) AND processor = ifnull(?4, processor)" \
  " AND device = ifnull(?5, device) AND size = ifnull(?6, size) AND basis = ifnull(?7, basis) "    \
  "AND (?8 = 0 OR place BETWEEN 1 AND ?8)"

bool trials_exist(database *db) {
  return db->place.kind != LOCATION_CACHE ||
         (db->place.database &&
          (file_exists(db->place.database) || (db->place.seed && file_exists(db->place.seed))));
}

static trial read_row(sqlite3_stmt *row, arena *memory) {
  trial read = {};
  const char **texts[] = {&read.of.kernel, &read.of.params,    &read.of.file,  &read.of.processor,
                          &read.of.device, &read.of.size,      &read.of.basis, &read.result.variant,
                          &read.sources,   &read.result.reason};
  int column = 0;
  for (; column < (int)COUNT_OF(texts); column++)
    *texts[column] = arena_text(memory, column_text(row, column));
  const unsigned outcome = (unsigned)sqlite3_column_int(row, column++);
  read.result.outcome = outcome < KILN_OUTCOME_DROPPED ? outcome : KILN_OUTCOME_DROPPED;
  read.result.seconds = sqlite3_column_double(row, column++);
  read.result.vgprs = (uint32_t)sqlite3_column_int(row, column++);
  read.result.occupancy = (uint32_t)sqlite3_column_int(row, column++);
  read.place = (uint32_t)sqlite3_column_int(row, column);
  return read;
}

bool trials_read(database *db, const tuning_problem *wanted, uint32_t most, arena *memory,
                 trials *found, kiln_error **error) {
  if (!trials_exist(db)) return true;
  const sql_value *values = SQL_VALUES(PROBLEM(wanted), SQL_INTEGER(most));
  database_enter(db, DATABASE_READ, error);
  for (sqlite3_stmt *row =
           database_query(db,
                          wanted->kernel ? "SELECT * FROM trials WHERE kernel = ?1 AND" MATCHES
                                         : "SELECT * FROM trials WHERE" MATCHES,
                          values);
       row; row = database_next(db, row))
    PUSH(memory, *found, read_row(row, memory));
  return database_leave(db) && arena_check(memory, error);
}

void trials_put(database *db, const trial *row) {
  const kiln_trial *result = &row->result;
  database_query(
      db, "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      SQL_VALUES(PROBLEM(&row->of), SQL_TEXT(result->variant), SQL_TEXT(row->sources),
                 SQL_TEXT(result->reason), SQL_INTEGER(result->outcome), SQL_REAL(result->seconds),
                 SQL_INTEGER(result->vgprs), SQL_INTEGER(result->occupancy),
                 SQL_INTEGER(row->place)));
}

void trials_add_winner(database *db, const trial *row) {
  if (!database_number(db, "SELECT 1 FROM trials" IS_PROBLEM " AND place = 1",
                       SQL_VALUES(PROBLEM(&row->of))))
    trials_put(db, row);
}

void trials_delete(database *db, const tuning_problem *wanted) {
  database_query(db, "DELETE FROM trials" IS_PROBLEM, SQL_VALUES(PROBLEM(wanted)));
}
