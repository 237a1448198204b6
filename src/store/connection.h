// The database's file: creating it, opening it as well as it can be opened, and setting it aside.
#pragma once

#include "base/file.h"
#include "store/fault.h"
#include "store/location.h"

#include <sqlite3.h>

typedef struct connection {
  sqlite3 *handle;
  bool writable;   // it has the current schema, and was not opened as a last resort
  bool immutable;  // it takes no locks, so what looks damaged may only be changing
  bool glances;    // it is so by choice
  bool was_empty;  // though it was not new
  file_stamp file; // that was last opened
} connection;

// Whether a process has it open to write, or did and never closed it.
bool database_file_has_log(const char *path);

// Turns an SQLite status into an error with its fault.
bool connection_check(const connection *self, const location *place, int status,
                      kiln_error **error);

bool connection_open(connection *self, const location *place, bool to_write, int wait_ms,
                     kiln_error **error);
// Opens it without locks or a log, if no process has it open.
bool connection_glance(connection *self, const location *place);
// Whether no process has opened or changed the file since.
bool connection_glance_holds(const connection *self, const location *place);
// Whether the path leads to another file now, or to none.
bool connection_has_moved(const connection *self, const location *place);
// Renames the file that was last opened. The connection must be closed.
// Returns the new name; or NULL if it cannot be done, or another process has done it.
const char *connection_set_aside(const connection *self, const location *place, arena *memory);
