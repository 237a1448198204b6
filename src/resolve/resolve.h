// From a request to a job.
#pragma once

#include "resolve/manifest.h"
#include "resolve/target_rules.h"

// `kernels` may be NULL. Returns a sealed job that points into neither the request nor `kernels`.
job *resolve_request(const kiln_request *request, const manifest *kernels, target_rules rules,
                     kiln_error **error);
