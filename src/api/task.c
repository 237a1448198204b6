#include "api/task.h"

#include "api/code.h"
#include "api/miss.h"
#include "api/toolchains.h"

#include <stdlib.h>

// Returns whether that settled the task.
static bool look_up(kiln_task *task, const toolchain *tools) {
  kiln *k = task->k;
  if (!toolchain_check_target(tools, &task->request->target, &task->error)) return true;
  task->found = store_find(&k->cache, task->request, &tools->identity, &task->origin);
  if (!task->found) return task->mode == TASK_LOOK_ONLY;
  ++*(task->origin == KILN_ORIGIN_MEMORY ? &k->counts.memory_hits : &k->counts.disk_hits);
  log_at(&k->log, KILN_LOG_DEBUG, "hit %s: %s for %s", task->found->summary.key,
         task->request->kernel, task->request->target.id);
  return true;
}

static void serve_once(kiln_task *task, worker *assigned, bool use_prelude) {
  // While it waited, another task or process may have compiled the same.
  const platform kind = task->request->target.platform;
  const toolchain *known = toolchain_known(task->k, kind);
  if (known && toolchain_is_unchanged(known) && look_up(task, known)) return;
  const toolchain *loaded = toolchain_in_worker(task->k, kind, assigned, task->request,
                                                &task->work.cancelled, &task->error);
  if (!loaded || (loaded != known && look_up(task, loaded))) return;
  task->origin = KILN_ORIGIN_COMPILED;
  miss state = {
      task->k, assigned, loaded, &task->work.cancelled, use_prelude, task->mode == TASK_AMONG_MANY};
  if (miss_compile(&state, task->request, &task->error))
    task->found = miss_keep(&state, task->request, state.compiled.record, &task->error);
  arena_free(&state.memory);
}

static void run_task(work *self, worker *assigned) {
  kiln_task *task = (kiln_task *)self;
  serve_once(task, assigned, true);
  if (kiln_error_status(task->error) != KILN_ERROR_CRASH) return;
  // The source may not be at fault: the worker may have been killed, or tripped over its prelude.
  log_at(&task->k->log, KILN_LOG_INFO, "trying again in a new worker: %s",
         kiln_error_text(task->error));
  kiln_error_clear(&task->error);
  worker_stop(assigned);
  serve_once(task, assigned, false);
}

static void task_free(kiln_task *task) {
  entry_release(task->found);
  job_release(task->request);
  kiln_error_clear(&task->error);
  free(task);
}

void task_queue(kiln_task *task) {
  kiln_error_clear(&task->error);
  kiln_error *cause = NULL;
  task->queued = pool_submit(&task->k->workers, &task->work, &cause);
  if (cause) task->error = cause;
}

kiln_task *task_start(kiln *k, const kiln_request *request, task_mode mode, kiln_error **error) {
  kiln_request ours = {0};
  if (!handle_copy_struct(&ours, sizeof ours, request, "kiln_request", error)) return NULL;
  job *resolved = resolve_request(&ours, k->kernels, k->rules, error);
  kiln_task *task = resolved ? malloc(sizeof *task) : NULL;
  if (!task) {
    error_set_no_memory(error);
    job_release(resolved);
    return NULL;
  }
  *task = (kiln_task){{.run = run_task, .key = resolved->hash}, k, resolved, mode, .queued = false};
  const toolchain *known = toolchain_known(k, resolved->target.platform);
  // An upgrade may have brought the target that the remembered toolchain lacks.
  if (known && look_up(task, known) && (!task->error || toolchain_is_unchanged(known))) return task;
  task_queue(task);
  return task;
}

static void explain(kiln_task *task) {
  const job *request = task->request;
  const kiln_status status = kiln_error_status(task->error);
  if (status != KILN_ERROR_COMPILE && status != KILN_ERROR_CRASH && status != KILN_ERROR_TIMEOUT)
    return;
  arena memory = {0};
  error_set_log(&task->error, job_show_paths(request, &memory, kiln_error_log(task->error)));
  error_add_context(&task->error, "%s for %s%s%s",
                    path_join(&memory, request->roots.items[0].shown, request->source.name),
                    request->target.id, request->params.count ? " with " : "",
                    strings_join(&memory, request->params.items, " "));
  arena_free(&memory);
}

void task_await(kiln_task *task) {
  if (task->queued) pool_wait(&task->k->workers, &task->work);
}

const kiln_code *task_finish(kiln_task *task, kiln_error **error) {
  task_await(task);
  const kiln_code *code =
      task->found ? code_new(task->found, task->request, task->origin, &task->error) : NULL;
  if (!code && task->mode != TASK_LOOK_ONLY)
    error_set(&task->error, KILN_ERROR_CANCELLED, "the task was left to the parent of a fork");
  explain(task);
  error_move(error, task->error);
  task->error = NULL;
  task_free(task);
  return code;
}

bool kiln_task_done(kiln_task *task) {
  return !task || !task->queued || pool_is_done(&task->k->workers, &task->work);
}

void kiln_task_cancel(kiln_task *task) {
  if (!task) return;
  if (task->queued) pool_cancel(&task->k->workers, &task->work);
  task_free(task);
}
