// The compiler's log, without what only kiln's plumbing put there.
#pragma once

#include "model/job.h"

// Adds what the compiler has printed since the last call, which is then forgotten.
const char *diagnostics_finish(job *request, const buffer *log);

// The start of the log's first line that reports an error, or NULL.
const char *diagnostics_first_error(const char *log);
// Whether the line that starts here is about a header that is not the user's.
bool diagnostics_in_system_header(const char *line);
