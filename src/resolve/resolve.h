// From a request to a job.
#pragma once

#include "resolve/manifest.h"
#include "resolve/recent_files.h"
#include "resolve/target_rules.h"

constexpr double DEFAULT_TIMEOUT_SECONDS = 600;

typedef struct resolve_context {
  const manifest *kernels; // may be NULL
  target_rules rules;
  source_files embedded;     // must outlive the jobs
  bool ignores_requirements; // for a request whose `tune` parameters are yet to be chosen
  recent_files *recent;      // may be NULL
} resolve_context;

// Returns a sealed job that points into neither the request nor the manifest.
job *resolve_request(const kiln_request *request, const resolve_context *given, kiln_error **error);
