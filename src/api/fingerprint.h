// A request, flattened, so that asking again skips resolving and SHA-256.
#pragma once

#include "device/gpu.h"
#include "model/entry.h"
#include "model/toolchain.h"

// `device` and `tools` may be NULL. Leaves `out` empty if it cannot be done.
void fingerprint_request(const kiln_request *request, const gpu *device, const toolchain *tools,
                         buffer *out);
// Whether no file on disk can change what the job comes to.
bool fingerprint_suffices(const job *request, const entry *found);
