// One request on its way: resolved and looked up on the caller's thread, and on a miss compiled on
// one of the pool's.
#pragma once

#include "api/handle.h"

typedef enum task_mode {
  TASK_ALONE,
  TASK_AMONG_MANY,
  TASK_LOOK_ONLY // a miss ends it, with neither code nor an error
} task_mode;

struct kiln_task {
  work work;
  kiln *k;
  job *request;
  task_mode mode;
  bool queued;
  // The outcome, once the work is done.
  entry *found;
  kiln_origin origin;
  kiln_error *error;
};

kiln_task *task_start(kiln *k, const kiln_request *request, task_mode mode, kiln_error **error);
// Hands a task that is not queued to the pool.
void task_queue(kiln_task *task);
void task_await(kiln_task *task);
// Waits for the task and frees it.
const kiln_code *task_finish(kiln_task *task, kiln_error **error);
