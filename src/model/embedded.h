// A tree of files that the application carries. It is given a place that no disk has.
#pragma once

#include "base/digest.h"

#include <sys/stat.h>

#define EMBEDDED_ROOT "/.kiln-embedded"

typedef struct source_file {
  const char *name;
  bytes text;
  digest content;
} source_file;

// Sorted by name.
typedef VECTOR(source_file) source_files;

// Copies and hashes them. `given` may be NULL.
source_files embedded_copy(arena *memory, const kiln_header *given, kiln_error **error);
void source_files_sort(source_files files);

bool path_is_embedded(const char *path);
// These two take such a path. The first returns NULL unless a file is there.
const source_file *embedded_find(source_files files, const char *path);
bool embedded_status(source_files files, const char *path, struct stat *status);
