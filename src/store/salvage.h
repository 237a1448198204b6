#pragma once

#include "store/database.h"

// Copies the rows that can still be read from a damaged file into the database. They are not
// checked.
bool salvage(database *db, const char *damaged, kiln_error **error);
