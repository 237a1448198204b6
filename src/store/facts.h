// The table local_facts. Call these between database_enter and database_leave.
#pragma once

#include "store/database.h"

// Empty if there is none or it is damaged. It lasts until the next call.
bytes fact_get(database *db, const char *subject);
void fact_put(database *db, const char *subject, bytes fact);
// Forgets all hashes of files if there are more than this, since paths come and go.
void facts_limit_files(database *db, uint64_t most);
