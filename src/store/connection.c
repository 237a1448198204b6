// SQLite finds a database's log by name. So that no process pairs a new file with an old one's log,
// the folder is locked: shared to open the file, and exclusively to create or rename it.
#include "store/connection.h"

#include "base/clock.h"
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { FOLDER_WAIT_MS = 2000, CHECKPOINT_PAGES = 1000, CHECKPOINT_WAIT_MS = 100 };

enum { LONGEST_PATH = 500 };

static const char *const companions[] = {"-wal", "-shm", "-journal"};

static kiln_fault classify(const connection *self, int status) {
  // SQLite does not keep errno for a commit that fails.
  const int kept = self->handle ? sqlite3_system_errno(self->handle) : 0,
            cause = kept ? kept : errno;
  switch (status) {
  case SQLITE_BUSY:
  case SQLITE_PROTOCOL:
    return KILN_FAULT_LOCKED;
  case SQLITE_FULL:
    return KILN_FAULT_DISK_FULL;
  case SQLITE_READONLY:
    return KILN_FAULT_READ_ONLY;
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
  // kiln's statements meet these only in a garbled schema or index.
  case SQLITE_ERROR:
  case SQLITE_CONSTRAINT:
    return KILN_FAULT_DAMAGED_FILE;
  case SQLITE_IOERR:
  case SQLITE_CANTOPEN:
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG) return KILN_FAULT_DISK_FULL;
    return cause == EACCES || cause == EROFS ? KILN_FAULT_READ_ONLY : KILN_FAULT_OTHER;
  default:
    return KILN_FAULT_OTHER;
  }
}

bool connection_check(const connection *self, const location *place, int status,
                      kiln_error **error) {
  if (status == SQLITE_OK) return true;
  const kiln_fault fault = classify(self, status & 0xff);
  const bool too_long = status == SQLITE_CANTOPEN && strlen(place->database) > LONGEST_PATH;
  fault_set(error, fault, "the %s %s%s: %s", location_noun(place), place->database,
            fault == KILN_FAULT_DAMAGED_FILE ? " is damaged" : "",
            fault == KILN_FAULT_DISK_FULL ? "the disk or the quota is full"
            : too_long ? "its path is longer than the 500 bytes that SQLite is sure to take"
            : status == SQLITE_ERROR ? sqlite3_errmsg(self->handle)
                                     : sqlite3_errstr(status));
  return false;
}

static const char *log_of(const char *path, char log[PATH_MAX]) {
  snprintf(log, PATH_MAX, "%s-wal", path);
  return log;
}

bool database_file_has_log(const char *path) {
  char log[PATH_MAX];
  return file_exists(log_of(path, log));
}

// Takes no lock, makes no file and ignores any log. If the file's owner changes it meanwhile, the
// checksums keep wrong bytes out.
static int open_immutable(const char *path, sqlite3 **handle) {
  buffer uri = {};
  buffer_add_text(&uri, "file://");
  for (const char *c = path; *c; c++) buffer_format(&uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
  buffer_add_text(&uri, "?immutable=1");
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  const int status = uri.failed ? SQLITE_NOMEM : sqlite3_open_v2(uri.data, handle, flags, nullptr);
  buffer_free(&uri);
  return status;
}

// As open_immutable, but with what a process that never closed the file has left in its log. The
// log's index is then in this process's memory, so nothing is mapped. Closing it drops this
// process's locks on the file, so it is for files that kiln here does not write.
static int open_with_log(const char *path, sqlite3 **handle) {
  if (!database_file_has_log(path)) return open_immutable(path, handle);
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX;
  if (sqlite3_open_v2(path, handle, flags, "unix-none") == SQLITE_OK &&
      sqlite3_db_config(*handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr) == SQLITE_OK &&
      sqlite3_exec(*handle, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version", nullptr,
                   nullptr, nullptr) == SQLITE_OK)
    return SQLITE_OK;
  sqlite3_close(*handle);
  return open_immutable(path, handle);
}

// Sources are stored here, so the file is private. mknod makes it without a descriptor, whose
// closing would drop the locks of any other connection in this process.
static void create_empty(const char *path) { mknod(path, S_IFREG | 0600, 0); }

static void copy_seed(const location *place, arena *memory) {
  const char *partial = arena_format(memory, "%s.new", place->database);
  sqlite3 *seed = nullptr;
  sqlite3_stmt *copy = nullptr;
  schema_state state = {place->format};
  unlink(partial);
  create_empty(partial);
  if (open_with_log(place->seed, &seed) == SQLITE_OK && schema_read(seed, &state) == SQLITE_OK &&
      !state.refusal &&
      sqlite3_prepare_v2(seed, "VACUUM INTO ?", -1, &copy, nullptr) == SQLITE_OK &&
      sqlite3_bind_text(copy, 1, partial, -1, SQLITE_STATIC) == SQLITE_OK &&
      sqlite3_step(copy) == SQLITE_DONE && !file_exists(place->database))
    rename(partial, place->database);
  sqlite3_finalize(copy);
  sqlite3_close(seed);
  unlink(partial);
}

static void create(const location *place) {
  arena memory = {};
  for (size_t i = 0; i < COUNT_OF(companions); i++)
    unlink(arena_format(&memory, "%s%s", place->database, companions[i]));
  if (place->seed && file_exists(place->seed)) copy_seed(place, &memory);
  create_empty(place->database);
  arena_free(&memory);
}

// Returns a descriptor to close, or -1 if another process keeps the lock.
static int lock_folder(const location *place, int kind, int wait_ms) {
  const int fd = open(place->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0 || file_lock(fd, kind, wait_ms)) return fd;
  close(fd);
  return -1;
}

// SQLite's own checkpoints never wait, so readers that overlap could make the log grow for ever.
static int keep_log_small(void *user, sqlite3 *handle, const char *name, int pages) {
  (void)user;
  if (pages < CHECKPOINT_PAGES) return SQLITE_OK;
  sqlite3_busy_timeout(handle, CHECKPOINT_WAIT_MS);
  sqlite3_wal_checkpoint_v2(handle, name,
                            pages < 2 * CHECKPOINT_PAGES ? SQLITE_CHECKPOINT_PASSIVE
                                                         : SQLITE_CHECKPOINT_TRUNCATE,
                            nullptr, nullptr);
  return SQLITE_OK;
}

// With a WAL, NORMAL can lose the last entries to a power cut but cannot damage the file. A mapped
// file that is truncated would kill the process.
static int configure(sqlite3 *handle) {
  sqlite3_wal_hook(handle, keep_log_small, nullptr);
  return sqlite3_exec(
      handle,
      "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608; PRAGMA mmap_size = 0;"
      "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY",
      nullptr, nullptr, nullptr);
}

static int open_with_locks(const char *path, sqlite3 **handle) {
  return sqlite3_open_v2(path, handle,
                         SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
}

// An older schema is migrated only for a write, so a hit never waits for that.
static bool try_opening(connection *self, const location *place,
                        int (*open_file)(const char *, sqlite3 **), bool to_write, int wait_ms,
                        kiln_error **error) {
  schema_state state = {place->format};
  int status = open_file(place->database, &self->handle);
  if (status == SQLITE_OK) status = sqlite3_busy_timeout(self->handle, wait_ms);
  if (status == SQLITE_OK) status = schema_read(self->handle, &state);
  if (status == SQLITE_OK && !state.refusal) status = configure(self->handle);
  if (status == SQLITE_OK && !state.refusal && state.version < place->format->version)
    status = to_write || !state.version
                 ? schema_migrate(self->handle, !place->on_network, wait_ms, &state)
                 : schema_emulate(self->handle);
  if (state.refusal)
    fault_set(error, KILN_FAULT_FOREIGN_FILE, "%s is left alone: %s", place->database,
              state.refusal);
  self->writable = !self->immutable && state.version == place->format->version;
  if (connection_check(self, place, status, error) && !*error) return true;
  if (self->handle) sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_close(self->handle);
  self->handle = nullptr;
  return false;
}

static bool check_owner(connection *self, const location *place, kiln_error **error) {
  struct stat status = {.st_uid = geteuid()};
  file_status(place->database, &status);
  self->file = stamp_from(&status);
  if (status.st_uid == geteuid() || status.st_uid == place->owner || status.st_uid == 0)
    return true;
  fault_set(error, KILN_FAULT_FOREIGN_FILE, "%s is left alone: it is another user's",
            place->database);
  return false;
}

static bool check_readable(const char *path, kiln_error **error) {
  if (access(path, R_OK) == 0 || errno != EACCES) return true;
  kiln_error_clear(error);
  fault_set(error, KILN_FAULT_READ_ONLY, "the cache's %s cannot be read: %s", path,
            strerror(EACCES));
  return false;
}

static bool open_in_folder(connection *self, const location *place, bool to_write, int wait_ms,
                           kiln_error **error) {
  if (!check_owner(self, place, error) || !check_readable(place->database, error)) return false;
  if (access(place->folder, W_OK) != 0 || (self->file.inode && access(place->database, W_OK) != 0))
    fault_set(error, KILN_FAULT_READ_ONLY, "the cache %s cannot be written: %s", place->database,
              strerror(errno));
  else if (try_opening(self, place, open_with_locks, to_write, wait_ms, error))
    return true;
  const kiln_fault fault = fault_of(*error);
  if (to_write || !self->file.size || fault == KILN_FAULT_DAMAGED_FILE ||
      fault == KILN_FAULT_FOREIGN_FILE)
    return false;
  kiln_error_clear(error);
  self->immutable = true;
  if (try_opening(self, place, fault == KILN_FAULT_READ_ONLY ? open_with_log : open_immutable,
                  false, 0, error))
    return true;
  char log[PATH_MAX];
  check_readable(log_of(place->database, log), error);
  return false;
}

static bool open_pack(connection *self, const location *place, bool to_write, kiln_error **error) {
  struct stat status = {};
  const char *refusal = !file_status(place->database, &status) || access(place->database, R_OK) != 0
                            ? strerror(errno)
                        : !S_ISREG(status.st_mode) ? "it is not a file"
                        : to_write                 ? "a pack cannot be changed"
                                                   : nullptr;
  self->file = stamp_from(&status);
  self->immutable = true;
  int result = refusal ? SQLITE_OK : open_immutable(place->database, &self->handle);
  if (!refusal && result == SQLITE_OK) result = schema_check_pack(self->handle, &refusal);
  if (refusal)
    error_set(error, KILN_ERROR_INPUT, "cannot use the pack %s: %s", place->database, refusal);
  return connection_check(self, place, result, error) && !*error;
}

static bool open_new_pack(connection *self, const location *place, kiln_error **error) {
  // Nobody else knows of the file, and some network file systems have no locks.
  int result = sqlite3_open_v2(place->database, &self->handle,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
  self->file = stamp_of(place->database);
  self->writable = true;
  if (result == SQLITE_OK) result = schema_create_pack(self->handle);
  return connection_check(self, place, result, error);
}

bool connection_open(connection *self, const location *place, bool to_write, int wait_ms,
                     kiln_error **error) {
  *self = (connection){};
  if (place->kind != LOCATION_CACHE) {
    if (place->kind == LOCATION_PACK ? open_pack(self, place, to_write, error)
                                     : open_new_pack(self, place, error))
      return true;
    sqlite3_close(self->handle);
    self->handle = nullptr;
    return false;
  }
  if (!place->folder) {
    fault_set(error, KILN_FAULT_NO_FOLDER, "%s", place->problem);
    return false;
  }
  const bool is_new = !file_exists(place->database);
  if (is_new && !folder_create(place->folder, error)) return false;
  const int patience = wait_ms ? FOLDER_WAIT_MS : 0,
            folder = lock_folder(place, is_new ? LOCK_EX : LOCK_SH, patience);
  if (!is_new && !file_exists(place->database)) file_lock(folder, LOCK_EX, patience);
  const bool creates = !file_exists(place->database);
  if (creates) create(place);
  const bool opened = open_in_folder(self, place, to_write, wait_ms, error);
  self->was_empty = opened && !creates && folder >= 0 && !self->file.size;
  if (folder >= 0) close(folder);
  return opened;
}

bool connection_glance(connection *self, const location *place) {
  if (place->kind != LOCATION_CACHE || !place->folder || place->on_network) return false;
  kiln_error *error = nullptr;
  schema_state state = {place->format};
  *self = (connection){.immutable = true, .glances = true};
  const bool opened =
      check_owner(self, place, &error) && self->file.size &&
      !database_file_has_log(place->database) &&
      open_immutable(place->database, &self->handle) == SQLITE_OK &&
      schema_read(self->handle, &state) == SQLITE_OK && !state.refusal &&
      state.version == place->format->version &&
      sqlite3_exec(self->handle, "PRAGMA mmap_size = 0; PRAGMA cell_size_check = ON", nullptr,
                   nullptr, nullptr) == SQLITE_OK;
  kiln_error_clear(&error);
  if (opened) return true;
  sqlite3_close(self->handle);
  *self = (connection){};
  return false;
}

bool connection_glance_holds(const connection *self, const location *place) {
  const file_stamp now = stamp_of(place->database);
  return stamp_equal(&now, &self->file) && !database_file_has_log(place->database);
}

bool connection_has_moved(const connection *self, const location *place) {
  const file_stamp now = stamp_of(place->database);
  return !stamp_same_file(&now, &self->file);
}

const char *connection_set_aside(const connection *self, const location *place, arena *memory) {
  const int folder = self->immutable ? -1 : lock_folder(place, LOCK_EX, FOLDER_WAIT_MS);
  if (folder < 0) return nullptr;
  const char *name = arena_format(memory, "%s.damaged-%" PRId64, place->database, clock_date());
  const bool renamed = !connection_has_moved(self, place) && rename(place->database, name) == 0;
  for (size_t i = 0; renamed && i < COUNT_OF(companions); i++)
    rename(arena_format(memory, "%s%s", place->database, companions[i]),
           arena_format(memory, "%s%s", name, companions[i]));

  close(folder);
  return renamed ? name : nullptr;
}
