// Whether the files that an entry depends on are still as its compile found them.
#pragma once

#include "model/entry.h"
#include "store/database.h"

// Content hashes by path, each with the stamp that it holds for.
typedef struct file_hashes {
  pthread_mutex_t lock;
  struct hashed_file *by_path;
} file_hashes;

void file_hashes_free(file_hashes *known);
// Costs one stat for each input while the stamps are known. Call it outside database_enter.
bool entry_is_fresh(const entry *candidate, const job *request, file_hashes *known, database *db);
