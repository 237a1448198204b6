// The table of tuning results, in their own file or in a pack.
#pragma once

#include "model/trial.h"
#include "store/database.h"

// Whether there is a file to read; reading would create it.
bool trials_exist(database *db);
// Adds those that match every field of `wanted` that is not NULL, and if `most` is not 0, have a
// place up to that.
bool trials_read(database *db, const tuning_problem *wanted, uint32_t most, arena *memory,
                 trials *found, kiln_error **error);

// Call these between database_enter and database_leave.
void trials_put(database *db, const trial *row);
// Unless the problem has one already.
void trials_add_winner(database *db, const trial *row);
void trials_delete(database *db, const tuning_problem *wanted);
