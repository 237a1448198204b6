// The table of uses, and deleting by it.
#pragma once

#include "store/database.h"

// Call these four between database_enter and database_leave. An id is as in the table of uses.
void eviction_note_new(database *db, int64_t id);
void eviction_delete(database *db, int64_t id, kiln_removed *removed);
// Of the pages that hold something.
uint64_t eviction_size_in_use(database *db);
// Gives the others back to the file system.
void eviction_shrink(database *db);

// Brings the table up to date from the usage file, if the database can be written.
void eviction_gather_uses(database *db, database_use patience);
// Evicts the least recently used, but for `spared`, until the cache is a little under its limit. So
// as not to hold a request up, it leaves to later calls what takes more than a second.
bool eviction_make_room(database *db, uint64_t limit, int64_t spared, kiln_error **error);
