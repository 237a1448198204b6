// A request that is to reach HIPRTC as a program would give it.
#pragma once

#include "model/job.h"

// Fills a job whose target is set.
bool verbatim_resolve(job *to, const kiln_request *request, kiln_error **error);
