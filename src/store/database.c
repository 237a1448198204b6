#include "store/database.h"

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/size_signal.h"
#include "store/schema.h"

#include <stdio.h>

// Long enough for many writers on a busy machine. A lock that outlasts it is not waited for again
// soon, or a stuck process would slow every request.
enum { LOCK_WAIT_MS = 5000 };
constexpr double IMPATIENT_SECONDS = 60;
static const double glance_trust_seconds = 0.001;

// Shared by those who are inside. They nest, which glibc's default kind allows.
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;

void databases_before_fork(void) { pthread_rwlock_wrlock(&fork_gate); }

void databases_after_fork(bool in_child) {
  // It knows its owner by a thread ID, which is another in the child.
  if (in_child)
    pthread_rwlock_init(&fork_gate, nullptr);
  else
    pthread_rwlock_unlock(&fork_gate);
}

static void hold_forks(const database *db) {
  if (!db->of_store) pthread_rwlock_rdlock(&fork_gate);
}

static void allow_forks(const database *db) {
  if (!db->of_store) pthread_rwlock_unlock(&fork_gate);
}

void database_init(database *db, location place, usage_log *usage) {
  *db = (database){.lock = PTHREAD_MUTEX_INITIALIZER, .place = place, .usage = usage};
}

void database_disconnect(database *db) {
  if (descriptors_are_lost()) return;
  hold_forks(db);
  for (size_t i = 0; i < STATEMENT_LIMIT; i++) sqlite3_finalize(db->statements[i].prepared);
  memset(db->statements, 0, sizeof db->statements);
  const bool held = db->link.handle && size_signal_hold();
  sqlite3_close(db->link.handle);
  size_signal_release(held);
  db->link.handle = nullptr;
  allow_forks(db);
}

void database_close(database *db) {
  pthread_mutex_lock(&db->lock);
  database_disconnect(db);
  pthread_mutex_unlock(&db->lock);
}

void database_close_if_free(database *db) {
  if (pthread_mutex_trylock(&db->lock) != 0) return;
  database_disconnect(db);
  pthread_mutex_unlock(&db->lock);
}

static bool check(database *db, int status) {
  return status == SQLITE_OK || connection_check(&db->link, &db->place, status, db->error);
}

static void report_loss(database *db, kiln_fault fault, const char *what) {
  char message[PATH_MAX + 64];
  snprintf(message, sizeof message, "the cache %s %s", db->place.database, what);
  usage_fault(db->usage, fault, message);
}

static bool drop_if_moved(database *db) {
  if (!db->link.handle || !connection_has_moved(&db->link, &db->place)) return false;
  database_disconnect(db);
  report_loss(db, KILN_FAULT_DELETED_FILE, "was deleted or replaced while in use");
  return true;
}

bool database_refresh(database *db) {
  if (db->place.kind != LOCATION_CACHE) return false;
  pthread_mutex_lock(&db->lock);
  const bool dropped = drop_if_moved(db);
  // An immutable connection would never see what its file gains.
  if (db->link.immutable) database_disconnect(db);
  pthread_mutex_unlock(&db->lock);
  return dropped;
}

static void begin_writing(database *db) {
  database_query(db, "BEGIN IMMEDIATE", nullptr);
  // A newer kiln may have migrated the file since it was opened.
  if (db->place.format &&
      database_number(db, "PRAGMA user_version", nullptr) > db->place.format->version)
    fault_set(db->error, KILN_FAULT_FOREIGN_FILE, "%s is left alone: a newer kiln wrote it",
              db->place.database);
}

static bool goes_on_glancing(database *db) {
  const double now = clock_now();
  if (now < db->glance_trusted_until) return true;
  db->glance_trusted_until = now + glance_trust_seconds;
  return connection_glance_holds(&db->link, &db->place);
}

bool database_enter(database *db, database_use purpose, kiln_error **error) {
  hold_forks(db);
  pthread_mutex_lock(&db->lock);
  db->error = error;
  if (descriptors_are_lost())
    fault_set(error, KILN_FAULT_OTHER, "the program has closed the cache's descriptors");
  if (*error) return false;
  if (db->link.handle && db->link.glances &&
      !(purpose == DATABASE_GLANCE && goes_on_glancing(db)) && !drop_if_moved(db))
    database_disconnect(db);
  db->in_glance = purpose == DATABASE_GLANCE &&
                  (db->link.handle ? db->link.immutable : connection_glance(&db->link, &db->place));
  if (db->in_glance) return true;
  const bool to_write = purpose >= DATABASE_WRITE;
  const bool patient = !(db->impatient_until > 0 && clock_now() < db->impatient_until);
  db->wait_ms = patient && purpose != DATABASE_WRITE_IF_FREE ? LOCK_WAIT_MS : 0;
  db->holds_signal = (to_write || !db->link.handle) && size_signal_hold();
  if (to_write && !drop_if_moved(db) && !db->link.writable) database_disconnect(db);
  if (!db->link.handle && !connection_open(&db->link, &db->place, to_write, db->wait_ms, error))
    return false;
  if (db->link.was_empty) report_loss(db, KILN_FAULT_DAMAGED_FILE, "was empty, and starts again");
  db->link.was_empty = false;
  sqlite3_busy_timeout(db->link.handle, db->wait_ms);
  if (to_write) begin_writing(db);
  return false;
}

// A newer kiln's schema fails statements just as a garbled one does.
static void look_into_failure(database *db) {
  const kiln_fault fault = fault_of(*db->error);
  if (fault == KILN_FAULT_LOCKED && db->wait_ms)
    db->impatient_until = clock_now() + IMPATIENT_SECONDS;
  if (!db->link.handle) return;
  if (!sqlite3_get_autocommit(db->link.handle))
    sqlite3_exec(db->link.handle, "ROLLBACK", nullptr, nullptr, nullptr);
  if (db->place.kind != LOCATION_CACHE ||
      (fault != KILN_FAULT_DAMAGED_FILE && fault != KILN_FAULT_FOREIGN_FILE))
    return;
  schema_state state = {db->place.format};
  if (schema_read(db->link.handle, &state) == SQLITE_OK && state.refusal) {
    kiln_error_clear(db->error);
    fault_set(db->error, KILN_FAULT_FOREIGN_FILE, "%s is left alone: %s", db->place.database,
              state.refusal);
  }
  sqlite3_db_config(db->link.handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  database_disconnect(db);
}

bool database_leave(database *db) {
  for (size_t i = 0; i < STATEMENT_LIMIT && db->statements[i].sql; i++)
    if (sqlite3_stmt_busy(db->statements[i].prepared)) sqlite3_reset(db->statements[i].prepared);
  if (db->link.handle && !sqlite3_get_autocommit(db->link.handle))
    database_query(db, "COMMIT", nullptr);
  const bool succeeded = !*db->error;
  if (!succeeded && db->in_glance) {
    kiln_error_clear(db->error);
    database_disconnect(db);
  } else if (!succeeded) {
    look_into_failure(db);
  }
  size_signal_release(db->holds_signal);
  db->holds_signal = db->in_glance = false;
  pthread_mutex_unlock(&db->lock);
  allow_forks(db);
  return succeeded;
}

// An open connection is to a file that has worked since the damage was met.
static const char *set_aside(database *db, bool even_if_open, arena *memory) {
  pthread_mutex_lock(&db->lock);
  if (even_if_open) database_disconnect(db);
  const char *name =
      db->link.handle ? nullptr : connection_set_aside(&db->link, &db->place, memory);
  pthread_mutex_unlock(&db->lock);
  return name;
}

const char *database_set_aside(database *db, arena *memory) { return set_aside(db, true, memory); }

bool database_tolerate(database *db, kiln_error **error) {
  if (!*error) return false;
  arena memory = {};
  const kiln_fault fault = fault_of(*error);
  const char *aside = fault == KILN_FAULT_DAMAGED_FILE ? set_aside(db, false, &memory) : nullptr;
  usage_fault(db->usage, fault,
              arena_format(&memory, "%s%s%s", kiln_error_text(*error),
                           aside ? "; it is set aside as " : "", aside ? aside : ""));
  arena_free(&memory);
  kiln_error_clear(error);
  return fault == KILN_FAULT_DAMAGED_FILE;
}

void database_reserve(database *db, uint64_t size) {
  enum { SPARE = 4 << 20 };
  if (*db->error) return;
  char log[PATH_MAX];
  snprintf(log, sizeof log, "%s-wal", db->place.database);
  if (file_system_room(db->place.folder) < 2 * size + stamp_of(log).size + SPARE)
    check(db, SQLITE_FULL);
}

void database_report_damage(database *db, const char *what) {
  fault_set(db->error, KILN_FAULT_DAMAGED_ENTRY, "the %s %s holds a damaged %s",
            location_noun(&db->place), db->place.database, what);
}

static sqlite3_stmt *prepare(database *db, const char *sql) {
  size_t i = 0;
  while (i < STATEMENT_LIMIT && db->statements[i].sql && db->statements[i].sql != sql) i++;
  if (!check(db, i < STATEMENT_LIMIT ? SQLITE_OK : SQLITE_INTERNAL)) return nullptr;
  if (db->statements[i].sql)
    sqlite3_reset(db->statements[i].prepared);
  else if (check(db, sqlite3_prepare_v2(db->link.handle, sql, -1, &db->statements[i].prepared,
                                        nullptr)))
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
  sqlite3_stmt *statement = *db->error ? nullptr : prepare(db, sql);
  for (int i = 0; statement && values && values[i].type; i++)
    check(db, bind(statement, i + 1, &values[i]));
  return database_next(db, statement);
}

sqlite3_stmt *database_next(database *db, sqlite3_stmt *row) {
  if (*db->error) return nullptr;
  const int status = sqlite3_step(row);
  if (status == SQLITE_ROW) return row;
  check(db, status == SQLITE_DONE ? SQLITE_OK : status);
  sqlite3_reset(row);
  return nullptr;
}

int64_t database_number(database *db, const char *sql, const sql_value *values) {
  sqlite3_stmt *row = database_query(db, sql, values);
  const int64_t number = row ? sqlite3_column_int64(row, 0) : 0;
  sqlite3_reset(row);
  return number;
}

bytes column_bytes(sqlite3_stmt *row, int column) {
  const char *data = sqlite3_column_blob(row, column);
  return data ? (bytes){data, (size_t)sqlite3_column_bytes(row, column)} : (bytes){"", 0};
}

const char *column_text(sqlite3_stmt *row, int column) {
  const unsigned char *text = sqlite3_column_text(row, column);
  return text ? (const char *)text : "";
}
