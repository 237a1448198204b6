// The tasks of a prewarm or a replay: keeps the workers fed, and counts and reports each outcome.
#pragma once

#include "api/sweep.h"

// The whole of either public call. `feed` adds the tasks and awaits them.
kiln_counts flight_run(kiln *k, const kiln_prewarm_options *options,
                       void (*feed)(sweep *state, void *user), void *user, kiln_error **error);

// These return whether to go on. The first takes the task, and waits until there is room for more.
bool flight_add(sweep *state, kiln_task *task, bool batched);
// Takes the outcome's code and error.
bool flight_count(sweep *state, kiln_progress variant, const kiln_code *code, kiln_error *failure);
bool flight_end_gathering(sweep *state);
void flight_await(sweep *state);
