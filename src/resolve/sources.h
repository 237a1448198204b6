// A job's source and its headers from memory.
#pragma once

#include "resolve/manifest.h"
#include "resolve/recent_files.h"

kiln_language language_of(const char *name);
// Sets the source, its root, the language and the headers. `kernel` may be NULL.
bool sources_resolve(job *to, const kiln_request *request, const manifest_kernel *kernel,
                     recent_files *recent, kiln_error **error);
// These two copy the name and the text.
bool sources_take_text(arena *memory, source_file *to, const char *name, const char *text,
                       kiln_error **error);
bool sources_add_header(job *to, const char *name, const char *text, kiln_error **error);
// Of the text of a manifest kernel's source, without its headers.
bool sources_hash(const manifest_kernel *kernel, source_files embedded, digest_name *hash,
                  kiln_error **error);
