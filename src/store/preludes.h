// The table of preludes. Call these between database_enter and database_leave.
#pragma once

#include "store/database.h"

// Returns its bytes in `memory`, empty if there is none, and sets its id in the table of uses.
bytes preludes_get(database *db, bytes key, arena *memory, int64_t *id);
// Returns that id.
int64_t preludes_put(database *db, bytes key, const char *toolchain_name, bytes prelude);
