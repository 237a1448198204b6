// The public calls that compile.
#include "api/code.h"
#include "api/fingerprint.h"
#include "api/task.h"

#include <stdlib.h>

static void leave_shortcut(kiln_task *task, bytes fingerprint, bool source_is_file,
                           evidence *seen) {
  kiln_error *error = nullptr;
  if (evidence_add_job(seen, task->request, source_is_file)) {
    const kiln_code *code = code_new(task->found, task->request, KILN_ORIGIN_MEMORY, &error);
    if (code)
      shortcuts_add(task->k, fingerprint, code, task->request->target.platform, task->tools, seen);
  }
  kiln_error_clear(&error);
}

// Returns the code if there is a shortcut to it, and otherwise starts a task.
static const kiln_code *ask(kiln *k, const kiln_request *request, task_mode mode, kiln_task **task,
                            kiln_error **error) {
  kiln_request ours = {};
  if (!handle_copy_struct(&ours, sizeof ours, request, "kiln_request", error)) return nullptr;
  buffer fingerprint = {};
  fingerprint_request(&ours, nullptr, nullptr, &fingerprint);
  const kiln_code *code =
      fingerprint.size ? shortcuts_find(k, buffer_bytes(&fingerprint)) : nullptr;
  if (!code) {
    evidence seen = {};
    *task = task_start(k, &ours, (task_plan){mode, .seen = &seen}, error);
    if (seen.complete && fingerprint.size)
      leave_shortcut(*task, buffer_bytes(&fingerprint), !ours.text, &seen);
    arena_free(&seen.memory);
    shortcuts_limit(k);
  }
  buffer_free(&fingerprint);
  return code;
}

static kiln_task *start(kiln *k, const kiln_request *request, task_mode mode, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  kiln_task *task = nullptr;
  const kiln_code *code = ask(k, request, mode, &task, &cause);
  if (code) task = task_with_code(code, &cause);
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
  return nullptr;
}

const kiln_code *kiln_compile(kiln *k, const kiln_request *request, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  kiln_task *task = nullptr;
  const kiln_code *code = ask(k, request, TASK_ALONE, &task, &cause);
  if (task) code = task_finish(task, &cause);
  if (cause) error_move(error, cause);
  return code;
}

size_t kiln_compile_many(kiln *k, const kiln_request *requests, size_t count,
                         kiln_result *results) {
  kiln_task **tasks = calloc(count ? count : 1, sizeof(kiln_task *));
  for (size_t i = 0; i < count; i++) {
    // The array's stride is that of the caller's header.
    const void *request = (const char *)requests + i * requests->struct_size;
    results[i] = (kiln_result){};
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
