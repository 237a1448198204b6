#include "store/database.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "store/schema.h"

#include <string.h>
#include <unistd.h>

// Long enough for many writers on a busy machine. A lock that outlasts it is not waited for again
// soon, or a stuck process would slow every request.
enum { LOCK_WAIT_MS = 10000, IMPATIENT_SECONDS = 60 };

void database_init(database *db, arena *memory, const char *folder, const logger *log) {
  *db = (database){.lock = PTHREAD_MUTEX_INITIALIZER, .log = log};
  const char *caches = environment_value("XDG_CACHE_HOME"), *home = environment_value("HOME");
  if (!folder) folder = environment_value("KILN_CACHE_DIR");
  // The XDG specification has relative paths ignored.
  if (!folder && caches && *caches == '/') folder = path_join(memory, caches, "kiln");
  if (!folder && home) folder = path_join(memory, home, ".cache/kiln");
  if (!folder) return;
  db->folder = path_absolute(memory, folder);
  db->path = path_join(memory, db->folder, "kiln.db");
}

void database_disconnect(database *db) {
  for (size_t i = 0; i < STATEMENT_LIMIT; i++) sqlite3_finalize(db->statements[i].prepared);
  memset(db->statements, 0, sizeof db->statements);
  sqlite3_close(db->connection);
  db->connection = NULL;
}

static bool check(database *db, int status) {
  if (status == SQLITE_OK) return true;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  return FAIL(db->error, KILN_ERROR_SYSTEM, "the cache %s: %s%s", db->path, sqlite3_errstr(status),
              damaged ? "; delete it to start a new one" : "");
}

// SQLite cannot read a WAL database without writing beside it, unless it is told that the file will
// not change. If its owner changes it anyway, the checksums keep wrong bytes out.
static int open_immutable(database *db) {
  buffer uri = {0};
  buffer_add_text(&uri, "file://");
  for (const char *c = db->path; *c; c++)
    buffer_format(&uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
  buffer_add_text(&uri, "?immutable=1");
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  const int status =
      uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(uri.data, &db->connection, flags, NULL);
  buffer_free(&uri);
  return status;
}

static int open_file(database *db) {
  if (access(db->folder, W_OK) != 0) return open_immutable(db);
  // Sources are stored here, so the file is private. mknod makes it without a descriptor, whose
  // closing would drop the locks of any other connection in this process.
  mknod(db->path, S_IFREG | 0600, 0);
  return sqlite3_open_v2(db->path, &db->connection,
                         SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
}

static bool connect_now(database *db, int wait_ms) {
  if (!db->path)
    return FAIL(db->error, KILN_ERROR_SYSTEM, "there is no cache; set KILN_CACHE_DIR or HOME");
  if (!folder_create(db->folder, db->error)) return false;
  const char *refusal = NULL;
  if (check(db, open_file(db)) && check(db, schema_prepare(db->connection, wait_ms, &refusal)) &&
      !refusal)
    return true;
  error_set(db->error, KILN_ERROR_SYSTEM, "%s is left alone: %s", db->path, refusal ? refusal : "");
  database_disconnect(db);
  return false;
}

void database_enter(database *db, database_use use, kiln_error **error) {
  pthread_mutex_lock(&db->lock);
  db->error = error;
  const double start = clock_now();
  const int wait_ms =
      use == DATABASE_WRITE_IF_FREE || start < db->impatient_until ? 0 : LOCK_WAIT_MS;
  if (!*error && (db->connection || connect_now(db, wait_ms))) {
    sqlite3_busy_timeout(db->connection, wait_ms);
    if (use != DATABASE_READ) database_query(db, "BEGIN IMMEDIATE", NULL);
  }
  if (*error && clock_now() - start > LOCK_WAIT_MS / 2000.0)
    db->impatient_until = clock_now() + IMPATIENT_SECONDS;
}

bool database_leave(database *db) {
  for (size_t i = 0; i < STATEMENT_LIMIT && db->statements[i].sql; i++)
    if (sqlite3_stmt_busy(db->statements[i].prepared)) sqlite3_reset(db->statements[i].prepared);
  if (db->connection && !sqlite3_get_autocommit(db->connection)) {
    database_query(db, "COMMIT", NULL);
    if (*db->error) sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
  }
  const bool succeeded = !*db->error;
  pthread_mutex_unlock(&db->lock);
  return succeeded;
}

void database_tolerate(database *db, kiln_error **error) {
  if (!*error) return;
  const char *text = kiln_error_text(*error);
  const int64_t warning = checksum_of((bytes){text, strlen(text)});
  pthread_mutex_lock(&db->lock);
  const bool repeated = warning == db->last_warning;
  db->last_warning = warning;
  pthread_mutex_unlock(&db->lock);
  if (!repeated) log_at(db->log, KILN_LOG_WARNING, "%s", text);
  kiln_error_clear(error);
}

void database_report_damage(database *db, const char *what) {
  error_set(db->error, KILN_ERROR_SYSTEM, "the cache %s holds a damaged %s", db->path, what);
}

static sqlite3_stmt *prepare(database *db, const char *sql) {
  size_t i = 0;
  while (i < STATEMENT_LIMIT && db->statements[i].sql && db->statements[i].sql != sql) i++;
  if (!check(db, i < STATEMENT_LIMIT ? SQLITE_OK : SQLITE_INTERNAL)) return NULL;
  if (db->statements[i].sql)
    sqlite3_reset(db->statements[i].prepared);
  else if (check(db,
                 sqlite3_prepare_v2(db->connection, sql, -1, &db->statements[i].prepared, NULL)))
    db->statements[i].sql = sql;
  return db->statements[i].prepared;
}

static int bind(sqlite3_stmt *statement, int at, const sql_value *value) {
  switch (value->type) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64(statement, at, value->integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double(statement, at, value->real);
  case SQLITE_TEXT:
    return sqlite3_bind_text(statement, at, value->data.data, -1, SQLITE_STATIC);
  default:
    return sqlite3_bind_blob64(statement, at, value->data.data, value->data.size, SQLITE_STATIC);
  }
}

sqlite3_stmt *database_query(database *db, const char *sql, const sql_value *values) {
  sqlite3_stmt *statement = *db->error ? NULL : prepare(db, sql);
  for (int i = 0; statement && values && values[i].type; i++)
    check(db, bind(statement, i + 1, &values[i]));
  return database_next(db, statement);
}

sqlite3_stmt *database_next(database *db, sqlite3_stmt *row) {
  if (*db->error) return NULL;
  const int status = sqlite3_step(row);
  if (status == SQLITE_ROW) return row;
  check(db, status == SQLITE_DONE ? SQLITE_OK : status);
  sqlite3_reset(row);
  return NULL;
}

int64_t database_number(database *db, const char *sql, const sql_value *values) {
  sqlite3_stmt *row = database_query(db, sql, values);
  return row ? sqlite3_column_int64(row, 0) : 0;
}

bytes column_bytes(sqlite3_stmt *row, int column) {
  const char *data = sqlite3_column_blob(row, column);
  return data ? (bytes){data, (size_t)sqlite3_column_bytes(row, column)} : (bytes){"", 0};
}

const char *column_text(sqlite3_stmt *row, int column) {
  const unsigned char *text = sqlite3_column_text(row, column);
  return text ? (const char *)text : "";
}
