// The packs that a handle takes code from. Each is opened on first use.
#pragma once

#include "model/toolchain.h"
#include "store/freshness.h"

typedef struct pack {
  database file;
  atomic_bool warned, unusable;
} pack;

typedef VECTOR(pack) packs;

// `paths` may be NULL for $KILN_PACKS.
packs packs_open(arena *memory, const char *const *paths, usage_log *usage);
void pack_init(pack *self, arena *memory, const char *path, usage_log *usage);
// Opens it now.
bool pack_check(database *file, kiln_error **error);
leniency pack_leniency(const toolchain *tools);
// Those in which a request must agree with this entry of a pack.
strings pack_variables_that_count(arena *memory, strings environment, const entry *found,
                                  const job *request, const toolchain *tools);
// Checks the entry whole, and returns whether it would serve its request under these compiler
// variables.
bool pack_entry_suits_environment(pack *self, const char *key, strings environment,
                                  const toolchain *tools, kiln_error **error);

// These two return a reference to a fresh entry for the job, or NULL. The first sets `fault` to the
// first that it meets; the second logs and counts them.
entry *pack_find(pack *self, const job *request, const toolchain *tools, const digest *job_key,
                 file_hashes *known, kiln_error **fault);
entry *packs_find(packs all, const job *request, const toolchain *tools, const digest *job_key,
                  file_hashes *known);
