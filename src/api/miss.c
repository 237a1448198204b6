#include "api/miss.h"

#include "api/preludes.h"
#include "base/clock.h"

bool miss_compile(miss *state, job *request, kiln_error **error) {
  prelude_need need = {state->k, request, state->tools, state->among_many};
  const prelude_source preludes = preludes_for(&need);
  const double start = clock_now();
  worker_set_limits(state->assigned, request->timeout_seconds, state->cancelled);
  const bool compiled =
      session_compile(state->assigned, request, state->use_prelude ? &preludes : NULL,
                      &state->memory, &state->compiled, error);
  state->seconds = clock_now() - start;
  return compiled;
}

static entry *new_entry(const miss *state, const job *request, bytes record, kiln_error **error) {
  const bytes code = state->compiled.code;
  entry *made = entry_from_record(record);
  if (made) {
    made->code = (bytes){arena_copy(&made->memory, code.data, code.size), code.size};
    if (entry_summarise(made, request, &state->tools->identity, state->seconds, error)) return made;
  }
  error_set_no_memory(error);
  entry_release(made);
  return NULL;
}

entry *miss_keep(const miss *state, const job *request, bytes record, kiln_error **error) {
  kiln *k = state->k;
  const result *compiled = &state->compiled;
  entry *made = new_entry(state, request, record, error);
  if (!made) return NULL;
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
    store_put(&k->cache, request, &state->tools->identity, made, compiled->texts);
  return made;
}
