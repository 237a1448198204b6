// Which toolchain a handle uses, and workers that have loaded it.
#pragma once

#include "api/handle.h"

// The toolchain as the handle or the cache remembers it, if its libraries are unchanged. NULL if it
// takes a worker to tell, and no_toolchain if none is installed.
const toolchain *toolchain_known(kiln *k, platform kind);
// The same for a hit, which trusts a look of a moment ago. `now` is from clock_now.
const toolchain *toolchain_lately(kiln *k, platform kind, double now);
// Where its libraries are, or NULL.
const toolchain_site *toolchain_find_site(kiln *k, platform kind, kiln_error **error);
// Makes sure that the work has a CPU, and that the worker runs and suits the job, which may be
// NULL.
bool toolchain_start_worker(kiln *k, platform kind, work *item, worker *assigned, const job *next,
                            kiln_error **error);
// Returns what a running worker has loaded, which becomes the handle's toolchain.
const toolchain *toolchain_of_worker(kiln *k, worker *assigned, const atomic_bool *cancelled,
                                     kiln_error **error);
// Those two in turn.
const toolchain *toolchain_in_worker(kiln *k, platform kind, work *item, worker *assigned,
                                     const job *next, kiln_error **error);
// Loads the toolchain in one of the pool's workers and waits for that.
const toolchain *toolchain_load(kiln *k, platform kind, kiln_error **error);
// Loads it only if it is not known.
const toolchain *toolchain_identify(kiln *k, platform kind, kiln_error **error);
