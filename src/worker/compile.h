// A job, from its source to its entry's record. All that is returned lives in the job's arena.
#pragma once

#include "model/protocol.h"

bool compile_job(job *request, bool use_prelude, result *out, kiln_error **error);
// Sends the library the job's prelude that has this key, or word that there is none.
void precompile_job(job *request, const digest *key);
