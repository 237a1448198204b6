// The SQLite connection: opened on first use, shared by threads, one at a time.
//
// Between database_enter and database_leave, calls do nothing once `error` is set, and leaving
// commits or rolls back. So a sequence of statements needs one check.
#pragma once

#include "base/digest.h"
#include "base/log.h"

#include <pthread.h>
#include <sqlite3.h>

enum { STATEMENT_LIMIT = 32 };

typedef struct database {
  pthread_mutex_t lock;
  const char *folder, *path; // NULL where the user has no folder for caches
  const logger *log;
  sqlite3 *connection;
  struct {
    const char *sql;
    sqlite3_stmt *prepared;
  } statements[STATEMENT_LIMIT];
  kiln_error **error;     // of the thread that is inside
  double impatient_until; // after a lock has timed out once
  int64_t last_warning;
} database;

typedef enum database_use {
  DATABASE_READ,
  DATABASE_WRITE,
  DATABASE_WRITE_IF_FREE // for writes that are not worth a wait
} database_use;

typedef struct sql_value {
  int type; // SQLITE_INTEGER and so on; 0 ends a list
  int64_t integer;
  double real;
  bytes data;
} sql_value;

#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__, {0}})
#define SQL_INTEGER(value)                                                                         \
  { .type = SQLITE_INTEGER, .integer = (int64_t)(value) }
#define SQL_REAL(value)                                                                            \
  { .type = SQLITE_FLOAT, .real = (value) }
#define SQL_TEXT(value)                                                                            \
  {                                                                                                \
    .type = SQLITE_TEXT, .data = {(value) }                                                        \
  }
#define SQL_BLOB(value)                                                                            \
  { .type = SQLITE_BLOB, .data = (value) }

// `folder` may be NULL for the default.
void database_init(database *db, arena *memory, const char *folder, const logger *log);
// Call with the lock held, or when no other thread can. The next use opens it again.
void database_disconnect(database *db);

void database_enter(database *db, database_use use, kiln_error **error);
bool database_leave(database *db);
// Logs and clears an error, for callers to whom a fault of the cache only costs time.
void database_tolerate(database *db, kiln_error **error);
// Sets the error for stored bytes that fail their checksum.
void database_report_damage(database *db, const char *what);

// Returns the statement on its first row, or NULL if there is none. `sql` must be a literal, and
// `values`, which may be NULL, must outlive the rows.
sqlite3_stmt *database_query(database *db, const char *sql, const sql_value *values);
// Likewise for the next row.
sqlite3_stmt *database_next(database *db, sqlite3_stmt *row);
// The first column of the first row, or 0.
int64_t database_number(database *db, const char *sql, const sql_value *values);

// These last until the next row.
bytes column_bytes(sqlite3_stmt *row, int column);
const char *column_text(sqlite3_stmt *row, int column);
