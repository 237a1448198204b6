// A request for text in memory, flattened, so that asking again skips resolving and SHA-256.
#pragma once

#include "device/gpu.h"
#include "model/entry.h"

// Leaves `out` empty for a request that names a file or a manifest's kernel.
void fingerprint_request(const kiln_request *request, const gpu *device, buffer *out);
// Whether no file on disk can change what the job comes to.
bool fingerprint_suffices(const job *request, const entry *found);
