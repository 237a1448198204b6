// The table of entries. Each call enters and leaves the database itself.
#pragma once

#include "model/protocol.h"
#include "store/database.h"

// An entry without its code yet, which is only worth reading if the entry is fresh.
typedef struct candidate {
  entry *value;
  int64_t id, code_blob, checksum;
  digest job_key;
} candidate;

// These two leave `found->value` NULL if there is none; else the caller releases it.
// The newest entry for a job whose id is below `before`.
void entries_for_job(database *db, const digest *job_key, int64_t before, candidate *found,
                     kiln_error **error);
// The one entry whose key starts with `prefix`.
void entries_by_prefix(database *db, const char *prefix, candidate *found, kiln_error **error);
// Reads the code and checks the whole entry.
bool entries_complete(database *db, candidate *found, kiln_error **error);

// `texts` has the content of each of the entry's inputs.
bool entries_put(database *db, const digest *job_key, const job *request, const entry *made,
                 file_texts texts, kiln_error **error);
bool entries_list(database *db, bool (*visit)(void *user, const kiln_entry *entry), void *user,
                  kiln_error **error);
