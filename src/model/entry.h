// What one compile produced, and what it depended on. Once shared, it does not change.
#pragma once

#include "base/file.h"
#include "model/job.h"

// The values are stored.
typedef enum input_kind {
  INPUT_ABSENT,  // the compiler looked here and found nothing
  INPUT_FILE,    // it read this content
  INPUT_FOLDER,  // it looked for a file and found a folder
  INPUT_LISTING, // it chose among the names in this folder
} input_kind;

typedef struct input {
  const char *path; // as the compiler saw it: an alias, or a system path
  input_kind kind;
  digest content; // of a file or a listing
  size_t twin;    // of a file: see input_twin
} input;

typedef VECTOR(input) inputs;

// A pack is used where the system is not the one that it was built on.
typedef enum leniency {
  LENIENCY_NONE,
  LENIENCY_ABSENT, // a file that was named by an absolute path may be absent
  LENIENCY_SYSTEM  // and those in the system's folders may differ
} leniency;

typedef struct entry {
  arena memory;
  atomic_uint references;

  kiln_entry summary;
  bytes code;
  bytes record;    // what the fields from here to `asked` were decoded from
  const char *log; // with aliased paths
  strings options;
  inputs inputs; // sorted by path
  VECTOR(kiln_metadata) kernels;
  strings instance_symbols; // one for each of the job's instances
  uint32_t calls;           // functions that were not inlined
  asked_modes asked;        // by the job that it was first made for

  leniency leniency;
  bool unkeepable;        // no later request may have this code
  const char *not_stored; // why it is not on disk, or NULL
  int64_t id;             // its row on disk, or 0
  atomic_uint noted;      // the last period in which its use was noted; the one field that changes
} entry;

enum { TWIN_NONE, TWIN_SOURCE, TWIN_FIRST_INPUT };

// #pragma once goes by a file's identity, so it matters which paths lead to one file. Returns which
// the input at `index` shares its file with: none, the source, or TWIN_FIRST_INPUT plus the index
// of an earlier input. `stamps` has those of the inputs up to it, zeroed for all but files.
size_t input_twin(const job *request, const char *path, const file_stamp *stamps, size_t index);

// Whether it is a file in one of the job's folders. Only those are stored with an entry.
bool input_is_users(const input *read);
bool input_equal(const input *a, const input *b);
void input_codec(codec *io, input *value);

entry *entry_retain(entry *shared);
void entry_release(entry *shared);

// The one that it was compiled in, which its options show; DEFAULT for other languages than HIP.
kiln_dialect entry_dialect(const entry *made);

// The first level of a key: it finds the entries made for a job by a toolchain.
digest entry_job_key(const job *request, const digest *toolchain);
// The second level, which adds the inputs.
digest_name entry_key(entry *made, const digest *job_key);
// Fills the summary of a new entry.
bool entry_summarise(entry *made, const job *request, const digest *toolchain, double seconds,
                     kiln_error **error);

// The stored record: all but the summary and the code.
void entry_codec_record(codec *io, entry *value);
// Gives a new entry a copy of the code. Returns NULL if the record is malformed.
entry *entry_with_code(bytes record, bytes code);
bytes entry_encode_record(entry *value, arena *memory);
// Makes an entry from a copy of a record. Returns NULL if it is malformed.
entry *entry_from_record(bytes record);
