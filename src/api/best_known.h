// Which tuning results bear on a request.
#pragma once

#include "api/handle.h"

// All of a problem but its size and its basis, for a resolved request.
tuning_problem problem_of(arena *memory, const manifest_kernel *kernel, const job *request,
                          const gpu *device);
// The `tune` parameters among those that were asked for.
strings pinned_by(arena *memory, const manifest_kernel *kernel, const char *const *params,
                  const job *resolved);
// The few that are worth trying, best first. None has been checked against the request's headers.
trials best_known(kiln *k, const kiln_request *request, const gpu *device, arena *memory,
                  kiln_error **error);
