// Content-addressed bytes. Call these between database_enter and database_leave.
#pragma once

#include "store/database.h"

typedef struct blob {
  int64_t id;
  int64_t checksum;
} blob;

// 0 if there is none.
int64_t blob_id(database *db, const digest *name);
// Stores the content unless it is there and intact.
blob blob_put(database *db, const digest *name, bytes content);
// Copies the content into `memory` and returns its checksum in `checksum`. Damage is an error.
bytes blob_get(database *db, int64_t id, arena *memory, int64_t *checksum);
// The same from a row that has a blob's data at `column` and its checksum after it.
bytes blob_from_row(database *db, sqlite3_stmt *row, int column, arena *memory, int64_t *checksum);
// A checksum of a row that covers its key and the blob it points to, so that a damaged index or
// reference cannot pass one row's blob off as another's.
int64_t blob_tie(bytes key, bytes record, int64_t blob_checksum);
