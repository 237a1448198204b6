// One request on its way: resolved and looked up on the caller's thread, and on a miss compiled on
// one of the pool's.
#pragma once

#include "api/handle.h"

typedef enum task_mode {
  TASK_ALONE,
  TASK_AMONG_MANY,
  TASK_LOOK_ONLY // a miss ends it, with neither code nor an error
} task_mode;

typedef struct task_plan {
  task_mode mode;
  bool on_disk;   // code in memory or in a pack does not count as a hit
  bool uncounted; // a hit is neither counted nor noted as a use, and the remote is not asked
  evidence *seen; // is completed if task_start hits in memory; may be NULL
} task_plan;

struct kiln_task {
  work work;
  kiln *k;
  job *request;
  task_plan plan;
  bool queued;
  // The outcome, once the work is done.
  entry *found;
  const toolchain *tools; // that it was looked up for
  kiln_origin origin;
  const kiln_code *code; // in place of all the rest
  kiln_error *error;
};

// `request` has this header's size.
kiln_task *task_start(kiln *k, const kiln_request *request, task_plan plan, kiln_error **error);
// Takes the job, which is NULL after an error.
kiln_task *task_start_job(kiln *k, job *resolved, task_plan plan, kiln_error **error);
// A task that is done. Takes the code.
kiln_task *task_with_code(const kiln_code *code, kiln_error **error);
// On one of the pool's threads: looks again, and returns whether that settled the task. Starts no
// worker.
bool task_is_settled(kiln_task *task);
// Hands a task that is not queued to the pool.
void task_queue(kiln_task *task);
void task_await(kiln_task *task);
// Waits for the task and frees it.
const kiln_code *task_finish(kiln_task *task, kiln_error **error);
