// Brings a database to the current version of the schema in cache/.
#pragma once

#include <sqlite3.h>

typedef struct schema {
  int application, version;
  const char *migrations[2];
} schema;

extern const schema cache_schema, tuning_schema;

typedef struct schema_state {
  const schema *wanted;
  int version;
  const char *refusal; // set if the file is not this kiln's to use
} schema_state;

// These return an SQLite status, and change nothing in a file that is refused.
int schema_read(sqlite3 *connection, schema_state *state);
int schema_migrate(sqlite3 *connection, bool with_wal, int wait_ms, schema_state *state);
// Lets an older version be read as it is.
int schema_emulate(sqlite3 *connection);

int schema_create_pack(sqlite3 *connection);
// Sets `refusal` unless the file has exactly a pack's schema.
int schema_check_pack(sqlite3 *connection, const char **refusal);
