// The compiler's log, without what only kiln's plumbing put there.
#pragma once

#include "model/job.h"

// Adds what the compiler has printed since the last call, which is then forgotten.
const char *diagnostics_finish(job *request, const buffer *log);
