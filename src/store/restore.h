// From a stored entry back to the job that it was made for.
#pragma once

#include "model/job.h"
#include "store/database.h"

// Whether nobody else can have written to the cache.
bool restore_check_owner(const location *place, kiln_error **error);
// Returns an unsealed job. What it read from the user's folders is laid out below `folder`, which
// has to outlast it.
job *restore_job(database *from, const char *key, const char *folder, kiln_error **error);
