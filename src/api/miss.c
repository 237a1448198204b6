#include "api/miss.h"

#include "api/preludes.h"
#include "base/clock.h"

static entry *entry_from_result(const result *compiled, const job *request, const toolchain *tools,
                                double seconds, kiln_error **error) {
  entry *made = entry_from_record(compiled->record);
  if (made) {
    made->code = (bytes){arena_copy(&made->memory, compiled->code.data, compiled->code.size),
                         compiled->code.size};
    if (entry_summarise(made, request, &tools->identity, seconds, error)) return made;
  }
  error_set_no_memory(error);
  entry_release(made);
  return NULL;
}

static void keep(kiln *k, const job *request, const toolchain *tools, entry *made,
                 const result *compiled) {
  k->counts.compiles++;
  k->counts.compiles_with_prelude += compiled->used_prelude;
  log_at(&k->log, KILN_LOG_INFO, "compiled %s: %s for %s in %.0f ms%s", made->summary.key,
         request->kernel, request->target.id, 1e3 * made->summary.compile_seconds,
         compiled->used_prelude ? ", with a prelude" : "");
  made->unkeepable = *compiled->unkeepable;
  if (made->unkeepable)
    made->not_stored =
        arena_text(&made->memory, job_show_paths(request, &made->memory, compiled->unkeepable));
  else
    store_put(&k->cache, request, &tools->identity, made, compiled->texts);
}

entry *miss_compile(kiln_task *task, worker *assigned, const toolchain *tools, bool use_prelude) {
  job *request = task->request;
  prelude_need need = {task->k, request, tools, task->mode == TASK_IN_BATCH};
  const prelude_source preludes = preludes_for(&need);
  arena memory = {0};
  result compiled = {0};
  entry *made = NULL;
  const double start = clock_now();
  worker_set_limits(assigned, request->timeout_seconds, &task->work.cancelled);
  if (session_compile(assigned, request, use_prelude ? &preludes : NULL, &memory, &compiled,
                      &task->error))
    made = entry_from_result(&compiled, request, tools, clock_now() - start, &task->error);
  if (made) keep(task->k, request, tools, made, &compiled);
  arena_free(&memory);
  return made;
}
