#include "store/schema.h"

#include <stdio.h>
#include <string.h>

static const char initial_sql[] = {
#embed "cache/001-initial.sql" suffix(, 0)
};
static const char eviction_sql[] = {
#embed "cache/002-eviction.sql" suffix(, 0)
};
static const char pack_sql[] = {
#embed "cache/pack.sql" suffix(, 0)
};
static const char tuning_sql[] = {
#embed "cache/tuning.sql" suffix(, 0)
};

enum { APPLICATION_ID = 0x6b696c6e /* "kiln" */, RETRY_MS = 5 };
enum { PACK_VERSION = 1, PACK_ID = 0x6b696c70 /* "kilp" */, PACK_TABLES = 7 };

const schema cache_schema = {APPLICATION_ID, 2, {initial_sql, eviction_sql}};
const schema tuning_schema = {0x6b696c74 /* "kilt" */, 1, {tuning_sql}};

static int run(sqlite3 *connection, const char *sql) {
  return sqlite3_exec(connection, sql, nullptr, nullptr, nullptr);
}

static int read_number(sqlite3 *connection, const char *sql, int *number) {
  sqlite3_stmt *statement = nullptr;
  int status = sqlite3_prepare_v2(connection, sql, -1, &statement, nullptr);
  if (status == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
    *number = sqlite3_column_int(statement, 0);
  return status == SQLITE_OK ? sqlite3_finalize(statement) : status;
}

int schema_read(sqlite3 *connection, schema_state *state) {
  int application = 0, tables = 0;
  // In this order, a creation by another process in between cannot make the file look foreign.
  int status = read_number(connection, "PRAGMA user_version", &state->version);
  if (status == SQLITE_OK && !state->version)
    status = read_number(connection, "SELECT count(*) FROM sqlite_master", &tables);
  if (status == SQLITE_OK) status = read_number(connection, "PRAGMA application_id", &application);
  if (status != SQLITE_OK) return status;
  if (state->version < 0 ||
      (application != state->wanted->application && (application || tables || state->version)))
    state->refusal = "it is not a cache of kiln's";
  else if (state->version > state->wanted->version)
    state->refusal = "a newer kiln wrote it";
  return SQLITE_OK;
}

// Changing the journal mode does not wait for locks, as other statements do.
static int choose_file_format(sqlite3 *connection, bool with_wal, int wait_ms) {
  for (;; wait_ms -= RETRY_MS) {
    int status = run(connection, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
    if (status == SQLITE_OK && with_wal) status = run(connection, "PRAGMA journal_mode = WAL");
    if ((status & 0xff) != SQLITE_BUSY || wait_ms <= 0) return status;
    sqlite3_sleep(RETRY_MS);
  }
}

int schema_migrate(sqlite3 *connection, bool with_wal, int wait_ms, schema_state *state) {
  sqlite3_busy_timeout(connection, 0);
  int status = choose_file_format(connection, with_wal, wait_ms);
  sqlite3_busy_timeout(connection, wait_ms);
  if (status == SQLITE_OK) status = run(connection, "BEGIN IMMEDIATE");
  // Another process may have done it while this one waited.
  if (status == SQLITE_OK) status = schema_read(connection, state);
  if (status != SQLITE_OK || state->refusal) return status;
  for (; status == SQLITE_OK && state->version < state->wanted->version; state->version++)
    status = run(connection, state->wanted->migrations[state->version]);
  char commit[128];
  snprintf(commit, sizeof commit, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
           state->wanted->application, state->wanted->version);
  return status == SQLITE_OK ? run(connection, commit) : status;
}

int schema_emulate(sqlite3 *connection) {
  return run(connection, "CREATE TEMP TABLE uses (id INTEGER PRIMARY KEY, used)");
}

int schema_create_pack(sqlite3 *connection) {
  char settings[256];
  // Freed bytes are zeroed, so that the file depends only on what it holds.
  snprintf(settings, sizeof settings,
           "PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = OFF; PRAGMA "
           "secure_delete = ON;"
           "PRAGMA application_id = %d; PRAGMA user_version = %d",
           PACK_ID, PACK_VERSION);
  int status = run(connection, settings);
  if (status == SQLITE_OK) status = run(connection, pack_sql);
  return status == SQLITE_OK ? run(connection, tuning_sql) : status;
}

static bool has_statement(const char *script, const char *statement) {
  const char *found = strstr(script, statement);
  return found && found != script && found[-1] == '\n' && found[strlen(statement)] == ';';
}

static int count_known_table(void *user, int columns, char **values, char **names) {
  (void)columns, (void)names;
  *(int *)user += has_statement(pack_sql, values[0]) || has_statement(tuning_sql, values[0])
                      ? 1
                      : PACK_TABLES + 1;
  return 0;
}

// A view, a trigger or a computed column would run the file's own SQL. The schema is only parsed
// before it is known to have none.
int schema_check_pack(sqlite3 *connection, const char **refusal) {
  int application = 0, version = 0, tables = 0;
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  int status = read_number(connection, "PRAGMA application_id", &application);
  if (status == SQLITE_OK) status = read_number(connection, "PRAGMA user_version", &version);
  if (status == SQLITE_NOTADB || (status == SQLITE_OK && application != PACK_ID))
    *refusal = application == APPLICATION_ID ? "it is a cache; 'kiln export' makes a pack of one"
                                             : "it is not a pack of kiln's";
  else if (status == SQLITE_OK && version > PACK_VERSION)
    *refusal = "a newer kiln wrote it";
  if (status != SQLITE_OK || *refusal) return status;
  status = run(connection, "PRAGMA cell_size_check = ON; PRAGMA cache_size = 48; PRAGMA mmap_size "
                           "= 0; PRAGMA temp_store = MEMORY");
  if (status == SQLITE_OK)
    status = sqlite3_exec(connection, "SELECT sql FROM sqlite_master WHERE sql NOT NULL",
                          count_known_table, &tables, nullptr);
  if (status == SQLITE_OK && tables != PACK_TABLES) *refusal = "its schema has been altered";
  return status;
}
