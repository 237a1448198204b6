// Brings a database to the current version of the schema in cache/.
#pragma once

#include <sqlite3.h>

// Returns an SQLite status. Sets `refusal`, and changes nothing, if the file is not kiln's to use.
int schema_prepare(sqlite3 *connection, int wait_ms, const char **refusal);
