// Whether the files that an entry depends on are still as its compile found them.
#pragma once

#include "model/evidence.h"
#include "model/protocol.h"
#include "store/database.h"

// Content hashes by path, each with the stamp that it holds for.
typedef struct file_hashes {
  pthread_mutex_t lock;
  struct hashed_file *by_path;
  database *db;
  uint64_t most_stored;
} file_hashes;

void file_hashes_free(file_hashes *known);

// These cost one stat for each input while the stamps are known. Call them outside database_enter.
// `seen` may be NULL.
bool entry_is_fresh(const entry *candidate, const job *request, file_hashes *known, evidence *seen);
// What is at each of the entry's paths now.
inputs entry_inputs_now(const entry *candidate, const job *request, file_hashes *known,
                        arena *memory);
// The content of each of its inputs that is the user's, or nothing if one has changed.
file_texts entry_read_texts(const entry *candidate, const job *request, arena *memory);
