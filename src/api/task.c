#include "api/task.h"

#include "api/code.h"
#include "api/fleet.h"
#include "api/miss.h"
#include "api/toolchains.h"
#include "base/clock.h"

#include <stdlib.h>

static void search(kiln_task *task, const toolchain *tools, evidence *seen, bool remotely) {
  store *cache = &task->k->cache;
  const job *request = task->request;
  const digest job_key = entry_job_key(request, &tools->identity);
  const bool anywhere = !task->plan.on_disk, compiles = tools != &no_toolchain;
  if (anywhere && (task->found = store_find_in_memory(cache, request, &job_key, seen)))
    task->origin = KILN_ORIGIN_MEMORY;
  else if (anywhere && (task->found = store_find_in_packs(cache, request, tools, &job_key)))
    task->origin = KILN_ORIGIN_PACK;
  else if (compiles && (task->found = store_find_on_disk(cache, request, &job_key)))
    task->origin = KILN_ORIGIN_DISK;
  else if (compiles && remotely && !task->plan.uncounted &&
           (task->found = store_find_remotely(cache, request, &tools->identity)))
    task->origin = KILN_ORIGIN_REMOTE;
}

// Returns whether that settled the task. Only the pool's threads may ask the remote.
static bool look_up(kiln_task *task, const toolchain *tools, evidence *seen, bool remotely,
                    double now) {
  task->tools = tools;
  if (!tools) return false;
  if (tools != &no_toolchain &&
      !toolchain_check_target(tools, &task->request->target, &task->error))
    return true;
  search(task, tools, seen, remotely);
  if (task->found && !task->plan.uncounted)
    handle_count_hit(task->k, task->found, task->origin, now);
  return task->found != nullptr;
}

static bool look_again(kiln_task *task, const toolchain *tools) {
  return look_up(task, tools, nullptr, true, clock_now());
}

bool task_is_settled(kiln_task *task) {
  return look_again(task, toolchain_known(task->k, task->request->target.platform));
}

static bool is_settled(void *task) { return task_is_settled(task); }

// Gets the worker ready, and returns whether the task is still open. A toolchain that does not load
// is as good as none to a pack.
static bool load_toolchain(kiln_task *task, worker *assigned) {
  if (turn_take_cpu(task->work.turn, false, &task->work.cancelled) && task_is_settled(task))
    return false;
  const toolchain *loaded = toolchain_in_worker(task->k, task->request->target.platform,
                                                &task->work, assigned, task->request, &task->error);
  if (loaded) return loaded == task->tools || !look_again(task, loaded);
  if (!task->work.cancelled && look_again(task, &no_toolchain)) kiln_error_clear(&task->error);
  return false;
}

static void compile_once(kiln_task *task, worker *assigned, bool use_prelude) {
  if (!load_toolchain(task, assigned)) return;
  task->origin = KILN_ORIGIN_COMPILED;
  miss state = {task->k,     assigned,
                task->tools, &task->work.cancelled,
                use_prelude, task->plan.mode == TASK_AMONG_MANY};
  if (miss_compile(&state, task->request, &task->error))
    task->found = miss_keep(&state, task->request, state.compiled.record, &task->error);
  arena_free(&state.memory);
}

// The source may not be at fault: the worker may have been killed, tripped over its prelude, or
// filled its disk.
static void compile_again_if_unsure(kiln_task *task, worker *assigned) {
  kiln_error *first = task->error;
  const bool crashed = kiln_error_status(first) == KILN_ERROR_CRASH;
  if (!crashed && !(first && worker_has_lost_room(assigned))) return;
  log_at(&task->k->log, KILN_LOG_INFO, "trying again in a new worker: %s", kiln_error_text(first));
  task->error = nullptr;
  worker_stop(assigned);
  compile_once(task, assigned, false);
  if (task->found)
    usage_fault(&task->k->cache.usage, crashed ? KILN_FAULT_WORKER_DIED : KILN_FAULT_DISK_FULL,
                crashed
                    ? "a worker died in a compile, which another has repeated"
                    : "a worker's temporary folder was full, and another has repeated its compile");
  kiln_error_clear(&first);
}

// With nowhere to find code, the compile need not wait for the toolchain's identity. Nor does it
// start a prelude, which a program that compiles once would wait for in vain.
static bool is_very_first(kiln_task *task) {
  return !task->tools && task->plan.mode == TASK_ALONE && store_has_nothing(&task->k->cache);
}

static void compile_first(kiln_task *task, worker *assigned) {
  job *request = task->request;
  miss state = {task->k, assigned, nullptr, &task->work.cancelled};
  task->origin = KILN_ORIGIN_COMPILED;
  if (toolchain_start_worker(task->k, request->target.platform, &task->work, assigned, request,
                             &task->error) &&
      toolchain_check_target(&assigned->tools, &request->target, &task->error) &&
      miss_compile(&state, request, &task->error) &&
      (task->tools = state.tools =
           toolchain_of_worker(task->k, assigned, state.cancelled, &task->error)))
    task->found = miss_keep(&state, request, state.compiled.record, &task->error);
  arena_free(&state.memory);
}

static void refuse_to_compile(kiln_task *task) {
  if (task->found || (task->error && task->tools != &no_toolchain) || task->work.cancelled) return;
  kiln_error_clear(&task->error);
  error_set(&task->error, KILN_ERROR_NOT_FOUND,
            "it is in no pack or cache, and strict mode forbids compiling it (cause: %s)%s",
            kiln_cause_name(miss_cause(task->k, task->request, task->tools)),
            job_is_verbatim(task->request) ? "" : "; 'kiln why' tells more");
}

static void run_task(work *self, worker *assigned) {
  kiln_task *task = (kiln_task *)self;
  const bool only_looks = task->plan.mode == TASK_LOOK_ONLY,
             compiles = !only_looks && !task->k->strict;
  // While it waits for its key or a CPU, another task or process may compile the same.
  if (compiles ? turn_take_key(self->turn, &self->key, is_settled, task, &self->cancelled)
               : task_is_settled(task))
    return;
  // Another process may identify the toolchain while this one waits for a CPU.
  if (!task->tools && turn_take_cpu(self->turn, false, &self->cancelled) && task_is_settled(task))
    return;
  if (compiles && is_very_first(task)) {
    compile_first(task, assigned);
    compile_again_if_unsure(task, assigned);
    return;
  }
  const bool is_open =
      (task->tools && task->tools != &no_toolchain) || load_toolchain(task, assigned);
  if (!compiles && !only_looks) refuse_to_compile(task);
  if (!compiles) return;
  lease taken = {};
  if (is_open &&
      !fleet_take_key(task->k, self, task->request, task->tools, &taken, is_settled, task))
    compile_once(task, assigned, true);
  compile_again_if_unsure(task, assigned);
  lease_end(&taken);
}

static void task_free(kiln_task *task) {
  kiln_code_free(task->code);
  entry_release(task->found);
  job_release(task->request);
  kiln_error_clear(&task->error);
  free(task);
}

void task_queue(kiln_task *task) {
  kiln_error_clear(&task->error);
  kiln_error *cause = nullptr;
  task->queued = pool_submit(&task->k->workers, &task->work, &cause);
  if (cause) task->error = cause;
}

kiln_task *task_start(kiln *k, const kiln_request *request, task_plan plan, kiln_error **error) {
  return task_start_job(k, resolve_request(request, &k->given, error), plan, error);
}

kiln_task *task_start_job(kiln *k, job *resolved, task_plan plan, kiln_error **error) {
  kiln_task *task = resolved ? malloc(sizeof *task) : nullptr;
  if (!task) {
    error_set_no_memory(error);
    job_release(resolved);
    return nullptr;
  }
  *task = (kiln_task){{.run = run_task, .key = resolved->hash}, k, resolved, plan};
  task->plan.seen = nullptr;
  const double now = clock_now();
  const toolchain *known = toolchain_lately(k, resolved->target.platform, now);
  if (look_up(task, known, plan.seen, false, now)) return task;
  if (!known || plan.mode != TASK_LOOK_ONLY || (!plan.uncounted && remote_is_on(&k->cache.fleet)))
    task_queue(task);
  return task;
}

kiln_task *task_with_code(const kiln_code *code, kiln_error **error) {
  kiln_task *task = calloc(1, sizeof *task);
  if (task) {
    task->code = code;
    return task;
  }
  kiln_code_free(code);
  error_set_no_memory(error);
  return nullptr;
}

static void explain(kiln_task *task) {
  const job *request = task->request;
  const kiln_status status = kiln_error_status(task->error);
  if (status != KILN_ERROR_COMPILE && status != KILN_ERROR_CRASH && status != KILN_ERROR_TIMEOUT &&
      status != KILN_ERROR_MEMORY && status != KILN_ERROR_NOT_FOUND)
    return;
  arena memory = {};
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
      task->found ? code_new(task->found, task->request, task->origin, &task->error) : task->code;
  task->code = nullptr;
  if (!code && task->plan.mode != TASK_LOOK_ONLY)
    error_set(&task->error, KILN_ERROR_CANCELLED, "the task was left to the parent of a fork");
  explain(task);
  error_move(error, task->error);
  task->error = nullptr;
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
