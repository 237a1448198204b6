// The SQLite connection: opened on first use, shared by threads, one at a time.
//
// Between database_enter and database_leave, calls do nothing once `error` is set, and leaving
// commits or rolls back. So a sequence of statements needs one check.
#pragma once

#include "store/connection.h"
#include "store/usage.h"

enum { STATEMENT_LIMIT = 64 };

typedef struct database {
  pthread_mutex_t lock;
  location place;
  usage_log *usage;
  bool of_store; // whose lock a fork takes; the rest last for one call, and a fork waits for them
  connection link;
  struct {
    const char *sql;
    sqlite3_stmt *prepared;
  } statements[STATEMENT_LIMIT];
  kiln_error **error; // of the thread that is inside
  int wait_ms;        // its patience with a lock
  bool holds_signal, in_glance;
  double impatient_until; // after a lock has timed out once
  double glance_trusted_until;
} database;

typedef enum database_use {
  // For lookups that can afford to find nothing. While no process has the file open, they take no
  // lock and make no log. A writer may arrive, so what they read needs its checksum, and a failure
  // is no fault.
  DATABASE_GLANCE,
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

#define SQL_VALUES(...) ((const sql_value[]){__VA_ARGS__, {}})
#define SQL_INTEGER(value) {.type = SQLITE_INTEGER, .integer = (int64_t)(value)}
#define SQL_REAL(value) {.type = SQLITE_FLOAT, .real = (value)}
#define SQL_TEXT(value)                                                                            \
  {                                                                                                \
    .type = SQLITE_TEXT, .data = {(value) }                                                        \
  }
#define SQL_BLOB(value) {.type = SQLITE_BLOB, .data = (value)}

void database_init(database *db, location place, usage_log *usage);
// Call with the lock held, or when no other thread can. The next use opens it again.
void database_disconnect(database *db);
// The same, but these take the lock.
void database_close(database *db);
void database_close_if_free(database *db);
// Keeps threads out of every database that is not a store's, since SQLite has global locks. Call it
// before taking any other lock.
void databases_before_fork(void);
void databases_after_fork(bool in_child);

// Returns whether it is only a glance, whose misses need a second look.
bool database_enter(database *db, database_use purpose, kiln_error **error);
bool database_leave(database *db);
// Lets go of a file that has been deleted or replaced, and returns whether it was.
bool database_refresh(database *db);
// Counts, logs and clears an error, for callers to whom a fault of the cache only costs time. Sets
// a damaged file aside, and then returns true: another try may work.
bool database_tolerate(database *db, kiln_error **error);
// As connection_set_aside.
const char *database_set_aside(database *db, arena *memory);
// Fails unless the disk can take this much more, in the log and again in the file, with some to
// spare. Filling it would harm other programs, and leave no room to delete anything.
void database_reserve(database *db, uint64_t size);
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
