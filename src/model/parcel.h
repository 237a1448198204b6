// An entry with all that is stored with it, on its way into a cache or a pack.
#pragma once

#include "model/protocol.h"

typedef struct parcel {
  arena memory;
  entry *value; // a reference
  digest job_key;
  bytes identity;       // of the job
  source_files sources; // without their names; may be empty
} parcel;

// `texts` has the content of each of the entry's inputs. Without those, no source is included.
parcel parcel_of(entry *made, const job *request, const digest *job_key, file_texts texts);
void parcel_free(parcel *self);
