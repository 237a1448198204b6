// The cache that a fleet shares. Call these on the pool's threads; none can fail a request.
#pragma once

#include "store/freshness.h"
#include "store/redis.h"

typedef struct remote {
  bool wanted;
  const char *problem; // with its settings, which leaves it off; or NULL
  bytes site_key;
  redis server;
} remote;

void remote_init(remote *self, arena *memory, const kiln_options *options, usage_log *usage);
// Whether it is worth asking now. Any thread may call this.
bool remote_is_on(const remote *self);
bool remote_check(remote *self, kiln_error **error);

// A fresh entry for the job that is not yet shared, or NULL.
entry *remote_find(remote *self, const job *request, const digest *toolchain_id,
                   file_hashes *known);
void remote_put(remote *self, const digest *job_key, const entry *made);
