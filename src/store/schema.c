#include "store/schema.h"

#include "base/arena.h"

#include <stdio.h>

extern const char embedded_001_initial_sql[];

static const char *const migrations[] = {embedded_001_initial_sql};

enum { VERSION = COUNT_OF(migrations), APPLICATION_ID = 0x6b696c6e /* "kiln" */, RETRY_MS = 5 };

static int run(sqlite3 *connection, const char *sql) {
  return sqlite3_exec(connection, sql, NULL, NULL, NULL);
}

static int read_number(sqlite3 *connection, const char *sql, int *number) {
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
  if (status == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
    *number = sqlite3_column_int(statement, 0);
  return status == SQLITE_OK ? sqlite3_finalize(statement) : status;
}

static int read_version(sqlite3 *connection, int *version, const char **refusal) {
  int application = 0, tables = 0;
  // In this order, a creation by another process in between cannot make the file look foreign.
  int status = read_number(connection, "PRAGMA user_version", version);
  if (status == SQLITE_OK && !*version)
    status = read_number(connection, "SELECT count(*) FROM sqlite_master", &tables);
  if (status == SQLITE_OK) status = read_number(connection, "PRAGMA application_id", &application);
  if (status != SQLITE_OK) return status;
  if (*version < 0 || (application != APPLICATION_ID && (application || tables || *version)))
    *refusal = "it is not a cache of kiln's";
  else if (*version > VERSION)
    *refusal = "a newer kiln wrote it";
  return SQLITE_OK;
}

// Changing the journal mode does not wait for locks, as other statements do.
static int choose_file_format(sqlite3 *connection, int wait_ms) {
  for (;; wait_ms -= RETRY_MS) {
    const int status = run(connection, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL;"
                                       "PRAGMA journal_mode = WAL");
    if (status != SQLITE_BUSY || wait_ms <= 0) return status;
    sqlite3_sleep(RETRY_MS);
  }
}

static int migrate(sqlite3 *connection, const char **refusal) {
  int version = 0, status = run(connection, "BEGIN IMMEDIATE");
  // Another process may have done it while this one waited.
  if (status == SQLITE_OK) status = read_version(connection, &version, refusal);
  if (status != SQLITE_OK || *refusal) return status;
  for (; status == SQLITE_OK && version < VERSION; version++)
    status = run(connection, migrations[version]);
  char commit[128];
  snprintf(commit, sizeof commit, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
           APPLICATION_ID, VERSION);
  return status == SQLITE_OK ? run(connection, commit) : status;
}

int schema_prepare(sqlite3 *connection, int wait_ms, const char **refusal) {
  sqlite3_busy_timeout(connection, wait_ms);
  int version = 0, status = read_version(connection, &version, refusal);
  if (status != SQLITE_OK || *refusal) return status;
  // With a WAL, NORMAL can lose the last entries to a power cut but cannot damage the file.
  status = run(connection, "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608");
  if (status != SQLITE_OK || version == VERSION) return status;
  sqlite3_busy_timeout(connection, 0);
  status = choose_file_format(connection, wait_ms);
  sqlite3_busy_timeout(connection, wait_ms);
  return status == SQLITE_OK ? migrate(connection, refusal) : status;
}
