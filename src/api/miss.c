#include "api/miss.h"

#include "api/preludes.h"
#include "base/clock.h"
#include "store/nearest.h"

bool miss_compile(miss *state, job *request, kiln_error **error) {
  prelude_need need = {state->k, request, state->tools, state->among_many};
  const prelude_source preludes = preludes_for(&need);
  const double start = clock_now();
  worker_set_limits(state->assigned, request->timeout_seconds, state->cancelled);
  const bool compiled =
      session_compile(state->assigned,
                      !state->tools        ? MESSAGE_COMPILE_FIRST
                      : state->use_prelude ? MESSAGE_COMPILE
                                           : MESSAGE_COMPILE_PLAIN,
                      request, &preludes, &state->memory, &state->compiled, error);
  state->seconds = clock_now() - start;
  return compiled;
}

static entry *new_entry(const miss *state, const job *request, bytes record, kiln_error **error) {
  entry *made = entry_with_code(record, state->compiled.code);
  if (made && entry_summarise(made, request, &state->tools->identity, state->seconds, error))
    return made;
  error_set_no_memory(error);
  entry_release(made);
  return nullptr;
}

static kiln_cause cause_in(database *db, kiln *k, const job *request, const toolchain *tools,
                           bool thorough) {
  kiln_error *error = nullptr;
  comparison *nearest = nearest_find(db, &k->cache.files, request, tools, thorough, &error);
  const kiln_cause cause = error ? KILN_CAUSE_FAULT : comparison_cause(nearest);
  comparison_free(nearest);
  kiln_error_clear(&error);
  return cause;
}

kiln_cause miss_cause(kiln *k, const job *request, const toolchain *tools) {
  EACH(each, k->cache.packs) {
    const kiln_cause cause = cause_in(&each->file, k, request, tools, true);
    if (cause != KILN_CAUSE_NEW) return cause;
  }
  return tools == &no_toolchain ? KILN_CAUSE_NEW
                                : cause_in(&k->cache.disk, k, request, tools, true);
}

entry *miss_keep(const miss *state, const job *request, bytes record, kiln_error **error) {
  kiln *k = state->k;
  const result *compiled = &state->compiled;
  entry *made = new_entry(state, request, record, error);
  if (!made) return nullptr;
  k->counts.compiles++;
  k->counts.compiles_with_prelude += compiled->used_prelude;
  const kiln_cause cause = cause_in(&k->cache.disk, k, request, state->tools, false);
  usage_count(&k->cache.usage, COUNTER_MISSES + (unsigned)cause, 1);
  log_at(&k->log, KILN_LOG_INFO, "compiled %s: %s for %s in %.0f ms%s (cause: %s)",
         made->summary.key, request->kernel, request->target.id,
         1e3 * made->summary.compile_seconds, compiled->used_prelude ? ", with a prelude" : "",
         kiln_cause_name(cause));
  made->unkeepable = *compiled->unkeepable;
  if (made->unkeepable)
    made->not_stored =
        arena_text(&made->memory, job_show_paths(request, &made->memory, compiled->unkeepable));
  else
    store_put(&k->cache, request, &state->tools->identity, made, compiled->texts);
  return made;
}
