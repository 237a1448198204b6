// What stat said of each path that an answer depends on. While it says the same, the answer holds.
#pragma once

#include "model/entry.h"

typedef struct witness {
  const char *path;
  input_kind kind;
  file_stamp stamp; // of a file or a listing
} witness;

typedef struct evidence {
  arena memory;
  VECTOR(witness) paths;
  const char *folder; // the working directory, if some of the paths started from it
  bool complete;      // else a change could go unseen
} evidence;

void evidence_add(evidence *self, const char *path, input_kind kind, const file_stamp *stamp);
// Adds what resolving the job depended on. Returns whether the whole is complete.
bool evidence_add_job(evidence *self, const job *request, bool source_is_file);
// One stat for each path.
bool evidence_holds(const evidence *self);
