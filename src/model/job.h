// A request once it is resolved. It does not change after job_seal, so threads share it.
#pragma once

#include "base/codec.h"
#include "base/file.h"
#include "model/embedded.h"
#include "model/target.h"

#include <limits.h>
#include <stdatomic.h>

// The compiler never sees a user's folder under its own name. It sees ALIAS_PREFIX and the number
// of a root, so that keys, code and logs are the same wherever the sources lie.
#define ALIAS_PREFIX "/.kiln/"
#define SOURCE_ALIAS ALIAS_PREFIX "0/"
#define HEADERS_ALIAS ALIAS_PREFIX "headers/"
// What the standard dialect includes first.
#define STANDARD_ALIAS ALIAS_PREFIX "standard.h"
#define BUILTIN_HEADER_NAME "hiprtc_runtime.h"
// Stands for a file in diagnostics, with each instance's number as the line.
#define ENTRY_POINT_FILE "<entry point>"

// Raise this whenever the same job would compile to something else, so that old entries miss.
enum { JOB_MEANING = 1 };

// A folder of the user's. The first is the source's own; in a verbatim job, the working directory.
typedef struct job_root {
  const char *path;  // absolute; "" for a source in memory, which has no folder
  const char *shown; // as the user wrote it, for diagnostics
} job_root;

// What `expect` can bound. The wave size has to be met exactly.
typedef enum measure {
  MEASURE_SPILLS,
  MEASURE_SCRATCH,
  MEASURE_VGPRS,
  MEASURE_SGPRS,
  MEASURE_LDS,
  MEASURE_CALLS,
  MEASURE_WAVE,
  MEASURE_COUNT
} measure;
extern const char *const measure_names[MEASURE_COUNT + 1];

typedef struct bound {
  bool given;
  uint32_t most;
} bound;

// What the manifest or the request asked for that leaves no option where it is the target's
// default.
typedef struct asked_modes {
  unsigned wave;
  kiln_cu_mode cu_mode;
} asked_modes;

typedef struct job {
  arena memory;
  atomic_uint references;

  // All that can change the output.
  kiln_language language;
  kiln_compiler compiler;
  kiln_dialect dialect;
  kiln_inline early_inline;
  target target;
  source_file source;
  source_files headers;
  strings macros;    // "NAME=VALUE", sorted
  strings instances; // the entry points that the compiler has to instantiate
  strings options;
  strings environment; // "NAME=VALUE"
  bytes identity;      // those fields encoded, with files by their digests; stored with each entry
  digest hash;         // of `identity`

  VECTOR(job_root) roots;
  source_files embedded;         // the handle's, if it has any
  file_stamp source_stamp;       // zeros for a source in memory, or one that has only just changed
  const char *working_directory; // NULL unless a root started from it
  bool probed_files;             // what -include means depended on which files exist
  double timeout_seconds;
  asked_modes asked;
  bool is_batch; // it stands for several jobs that differ in their instances

  // What the code is checked against, on a hit too.
  strings entries;
  unsigned wave; // 0 for any
  bound expected[MEASURE_COUNT];

  // What listings show.
  const char *kernel;
  strings params;
} job;

static inline bool job_is_verbatim(const job *request) {
  return request->compiler == KILN_COMPILER_VERBATIM;
}

job *job_new(void);
job *job_retain(job *shared);
void job_release(job *shared);
// Computes the hashes. Fails if the job's arena ran out.
bool job_seal(job *unsealed, kiln_error **error);

// Leaves out what differs between a build machine and its users: the date, and unless
// `with_folders`, where the system's headers lie.
strings job_portable_variables(arena *memory, strings environment, bool with_folders);
// What packs are searched by: `hash`, but with only those variables, and no folders.
digest job_portable_hash(const job *request);

// The fields that `identity` is made of, without the texts of the files.
void job_codec_identity(codec *io, job *value);
void asked_modes_codec(codec *io, asked_modes *value);
// All that a worker needs.
void job_codec(codec *io, job *value);

// Splits an aliased path into the number of its root and the rest, which is "" or starts with '/'.
bool alias_split(const char *path, size_t *root, const char **rest);
// Where a path that the compiler used lies for this job. Fails if there is no such place.
bool job_real_path(const job *owner, const char *path, char real[PATH_MAX]);
// stat for such a place, which may be among the embedded files.
bool job_file_status(const job *owner, const char *real, struct stat *status);
// Whether a path that the compiler used leads to the source's file on disk, under its own name.
bool job_is_source(const job *owner, const char *path);
// Puts the user's own folders in place of the aliases in a text. With a NULL job, paths become
// relative to their roots.
const char *job_show_paths(const job *owner, arena *memory, const char *text);
