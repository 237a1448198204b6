#pragma once

#include "api/task.h"

// Compiles the task's job in a worker that has `tools` loaded, and stores the entry. Returns a
// reference to it, or sets the task's error.
entry *miss_compile(kiln_task *task, worker *assigned, const toolchain *tools, bool use_prelude);
