// Compiles a job in its dialect. Under auto that takes several attempts: only HIPRTC's own
// failure shows that a source needs the standard one.
#pragma once

#include "worker/attempt.h"

// `run` says how to start, and becomes the attempt whose code or log the user should get.
bool dialect_compile(attempt *run, job *request, kiln_error **error);
// Another attempt in the dialect that `run` has settled on.
bool dialect_compile_again(attempt *run, job *request, kiln_error **error);
