// Which toolchain a handle uses, and workers that have loaded it.
#pragma once

#include "api/handle.h"

// The toolchain as the cache remembers it, if its libraries were unchanged when the handle first
// asked. NULL if it takes a worker to tell.
const toolchain *toolchain_known(kiln *k, platform kind);
// Where its libraries are, or NULL.
const toolchain_site *toolchain_find_site(kiln *k, platform kind, kiln_error **error);
// Makes sure that the worker runs and suits the job, which may be NULL, and returns what it has
// loaded. That becomes the handle's toolchain.
const toolchain *toolchain_in_worker(kiln *k, platform kind, worker *assigned, const job *next,
                                     const atomic_bool *cancelled, kiln_error **error);
// Loads the toolchain in one of the pool's workers and waits for that.
const toolchain *toolchain_load(kiln *k, platform kind, kiln_error **error);
