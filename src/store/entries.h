// The table of entries. Call these between database_enter and database_leave.
#pragma once

#include "model/parcel.h"
#include "store/database.h"

// What entries_summary reads from the start of a row. The caller may add when it was last used.
#define SUMMARY_COLUMNS "e.id, key, kernel, target, params, toolchain, e.size, created, seconds"
enum { SUMMARY_COLUMN_COUNT = 9 };

kiln_entry entries_summary(sqlite3_stmt *row, arena *memory);

// These three return a reference, or NULL if there is none or it is damaged.
// The newest entry for a job whose id is below `*id`, which becomes that entry's, or 0.
entry *entries_for_job(database *db, const digest *job_key, int64_t *id);
entry *entries_by_id(database *db, int64_t id);
// Without its code, and so unchecked.
entry *entries_record(database *db, int64_t id);

// The id of the one entry whose key starts with `prefix`, or 0.
int64_t entries_by_prefix(database *db, const char *prefix);
// Fills the fields of the job's identity. Returns false if there is no such entry.
bool entries_job(database *db, int64_t id, arena *memory, job *out);

// As entries_for_job, in a pack and by the job's portable hash. Sets the entry's `job_key`.
entry *entries_in_pack(database *db, const digest *lookup, int64_t *id, digest *job_key);

// Reads and checks a whole entry. Returns false if there is none. The caller frees `out`.
bool entries_get(database *db, int64_t id, bool with_sources, parcel *out);
// Returns its id.
int64_t entries_put(database *db, const parcel *added);
