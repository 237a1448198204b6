// The public calls that compile.
#include "api/task.h"

#include <stdlib.h>

static kiln_task *start(kiln *k, const kiln_request *request, task_mode mode, kiln_error **error) {
  if (!handle_is_usable(k, error)) return NULL;
  kiln_error *cause = NULL;
  kiln_task *task = task_start(k, request, mode, &cause);
  error_move(error, cause);
  return task;
}

kiln_task *kiln_compile_async(kiln *k, const kiln_request *request, kiln_error **error) {
  return start(k, request, TASK_ALONE, error);
}

const kiln_code *kiln_task_wait(kiln_task *task, kiln_error **error) {
  if (task && !(error && *error)) return task_finish(task, error);
  kiln_task_cancel(task);
  if (error) error_set(error, KILN_ERROR_INPUT, "the task is NULL");
  return NULL;
}

const kiln_code *kiln_compile(kiln *k, const kiln_request *request, kiln_error **error) {
  return kiln_task_wait(kiln_compile_async(k, request, error), error);
}

size_t kiln_compile_many(kiln *k, const kiln_request *requests, size_t count,
                         kiln_result *results) {
  kiln_task **tasks = calloc(count ? count : 1, sizeof(kiln_task *));
  for (size_t i = 0; i < count; i++) {
    // The array's stride is that of the caller's header.
    const void *request = (const char *)requests + i * requests->struct_size;
    results[i] = (kiln_result){0};
    if (tasks)
      tasks[i] = start(k, request, count > 1 ? TASK_AMONG_MANY : TASK_ALONE, &results[i].error);
    else
      error_set_no_memory(&results[i].error);
  }
  size_t failed = 0;
  for (size_t i = 0; i < count; i++) {
    if (tasks && tasks[i]) results[i].code = task_finish(tasks[i], &results[i].error);
    failed += !results[i].code;
  }
  free(tasks);
  return failed;
}
