#include "api/task.h"
#include "api/toolchains.h"
#include "resolve/sources.h"
#include "resolve/variants.h"

// Tasks in flight for each worker: enough that none waits, few enough that memory stays flat.
enum { TASKS_PER_WORKER = 4 };
static const double tick_seconds = 0.1;

typedef struct sweep {
  kiln *k;
  const kiln_prewarm_options *options;
  arena memory;
  targets wanted;
  const manifest_kernel *kernel;
  const target *target;
  VECTOR(kiln_task *) in_flight;
  size_t window;
  uint64_t work_seen;
  kiln_counts counts;
  kiln_error **error;
} sweep;

static bool report(sweep *state, kiln_progress progress) {
  const kiln_prewarm_options *options = state->options;
  progress.counts = state->counts;
  return !options->on_progress || options->on_progress(options->user, &progress) ||
         FAIL(state->error, KILN_ERROR_CANCELLED, "the prewarm was stopped");
}

// Takes the outcome's code and error.
static bool count_outcome(sweep *state, kiln_progress variant, const kiln_code *code,
                          kiln_error *failure) {
  if (code && code->not_stored)
    error_set(&failure, KILN_ERROR_SYSTEM, "%s for %s compiles but is not cached: %s",
              variant.kernel, variant.target, code->not_stored);
  kiln_counts *counts = &state->counts;
  ++*(failure                                ? &counts->failed
      : !code                                ? &counts->missing
      : code->origin == KILN_ORIGIN_COMPILED ? &counts->compiled
                                             : &counts->cached);
  variant.code = failure ? NULL : code;
  variant.error = failure;
  const bool going = report(state, variant);
  kiln_code_free(code);
  kiln_error_clear(&failure);
  return going;
}

static bool finish_task(sweep *state, kiln_task *task) {
  job *request = job_retain(task->request);
  kiln_error *failure = NULL;
  const kiln_code *code = task_finish(task, &failure);
  const manifest_kernel *declared =
      code ? manifest_find(state->k->kernels, request->kernel, &failure) : NULL;
  if (declared && code->entry_count)
    launch_spec_check(&declared->launch, request->params, code->entries[0], &failure);
  const bool going = count_outcome(state,
                                   (kiln_progress){.kernel = request->kernel,
                                                   .target = request->target.id,
                                                   .params = strings_list(request->params)},
                                   code, failure);
  job_release(request);
  return going;
}

static bool wait_until_at_most(sweep *state, size_t most) {
  while (state->in_flight.count > most) {
    pool_wait_for_any(&state->k->workers, &state->work_seen, tick_seconds);
    const size_t before = state->in_flight.count;
    for (size_t i = before; i-- > 0;) {
      kiln_task *task = state->in_flight.items[i];
      if (!kiln_task_done(task)) continue;
      state->in_flight.items[i] = state->in_flight.items[--state->in_flight.count];
      if (!finish_task(state, task)) return false;
    }
    if (state->in_flight.count == before && !report(state, (kiln_progress){0})) return false;
  }
  return true;
}

static bool start_variant(void *user, strings params) {
  sweep *state = user;
  const kiln_progress variant = {
      .kernel = state->kernel->name, .target = state->target->id, .params = strings_list(params)};
  kiln_error *failure = NULL;
  kiln_task *task = task_start(state->k,
                               KILN_REQUEST(.kernel = variant.kernel, .target = variant.target,
                                            .params = variant.params,
                                            .timeout_seconds = state->options->timeout_seconds),
                               state->options->dry_run ? TASK_LOOK_ONLY : TASK_IN_BATCH, &failure);
  if (!task) return count_outcome(state, variant, NULL, failure);
  if (!task->queued) return finish_task(state, task);
  state->in_flight.items[state->in_flight.count++] = task;
  return wait_until_at_most(state, state->window - 1);
}

// The caller's targets are only narrowed. A kernel that has none of the manifest's keeps its own,
// rather than never being built.
static targets targets_of(sweep *state, const manifest_kernel *kernel) {
  const targets both = variant_targets(&state->memory, kernel, state->wanted);
  return both.count || state->options->targets ? both : kernel->targets;
}

static bool count_variant(void *user, strings params) {
  (void)params;
  ++*(size_t *)user;
  return true;
}

// Finds the manifest's mistakes before anything is compiled.
static bool plan_kernel(sweep *state, const manifest_kernel *kernel) {
  const targets ids = targets_of(state, kernel);
  if (!ids.count && !state->wanted.count)
    return FAIL(state->error, KILN_ERROR_INPUT,
                "%s: kernel '%s' has no targets; list some under 'targets' or give one",
                kernel->place, kernel->name);
  size_t variants = 0;
  if (!sources_check(kernel, state->error) ||
      !variants_visit(kernel, count_variant, &variants, state->error))
    return false;
  if (!variants || !ids.count)
    log_at(&state->k->log, KILN_LOG_WARNING, "%s: kernel '%s' is left out: %s", kernel->place,
           kernel->name,
           variants ? "it is for none of these targets" : "no variant meets its requirements");
  state->counts.total += variants * ids.count;
  return true;
}

static bool check_targets(sweep *state, targets ids) {
  EACH(id, ids) {
    const toolchain *tools = toolchain_known(state->k, id->platform);
    if (!tools || !toolchain_is_unchanged(tools))
      tools = toolchain_load(state->k, id->platform, state->error);
    if (!tools) return false;
    if (toolchain_check_target(tools, id, state->error)) continue;
    if (!state->options->targets) manifest_blame_target(state->k->kernels, id, state->error);
    return false;
  }
  return true;
}

static bool check_all_targets(sweep *state) {
  EACH(kernel, state->k->kernels->kernels)
    if (!check_targets(state, targets_of(state, kernel))) return false;
  return check_targets(state, state->wanted);
}

static bool plan(sweep *state) {
  const manifest *all = state->k->kernels;
  if (!all) return FAIL(state->error, KILN_ERROR_INPUT, "prewarming needs a manifest");
  if (!state->options->targets) state->wanted = all->targets;
  EACH_LISTED(text, state->options->targets) {
    target id;
    if (!target_parse(*text, &id, state->error)) return false;
    targets_add(&state->memory, &state->wanted, &id);
  }
  EACH(kernel, all->kernels)
    if (!plan_kernel(state, kernel)) return false;
  state->window = (size_t)pool_size(&state->k->workers) * TASKS_PER_WORKER;
  state->in_flight.items = arena_alloc(&state->memory, state->window * sizeof(kiln_task *));
  // Compiling for a cache that cannot keep it would waste the whole run.
  return arena_check(&state->memory, state->error) &&
         (state->options->dry_run || store_check_writable(&state->k->cache, state->error)) &&
         check_all_targets(state);
}

static void run(sweep *state) {
  EACH(kernel, state->k->kernels->kernels) {
    const targets ids = targets_of(state, kernel);
    if (!arena_check(&state->memory, state->error)) return;
    EACH(id, ids) {
      state->kernel = kernel;
      state->target = id;
      if (!variants_visit(kernel, start_variant, state, state->error)) return;
    }
  }
  wait_until_at_most(state, 0);
}

kiln_counts kiln_prewarm(kiln *k, const kiln_prewarm_options *options, kiln_error **error) {
  if (!handle_is_usable(k, error)) return (kiln_counts){0};
  kiln_error *cause = NULL;
  kiln_prewarm_options ours = {0};
  sweep state = {.k = k, .options = &ours, .error = &cause};
  if (handle_copy_struct(&ours, sizeof ours, options, "kiln_prewarm_options", &cause)) {
    if (ours.targets && !*ours.targets) ours.targets = NULL;
    if (plan(&state)) run(&state);
  }
  // All are marked first, or a freed worker would start on the next.
  EACH(task, state.in_flight) (*task)->work.cancelled = true;
  EACH(task, state.in_flight) kiln_task_cancel(*task);
  arena_free(&state.memory);
  error_move(error, cause);
  return state.counts;
}
