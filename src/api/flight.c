#include "api/flight.h"

static const double tick_seconds = 0.1;

static bool report(sweep *state, kiln_progress progress) {
  const kiln_prewarm_options *options = state->options;
  progress.counts = state->counts;
  return !options->on_progress || options->on_progress(options->user, &progress) ||
         FAIL(state->error, KILN_ERROR_CANCELLED, "the prewarm was stopped");
}

bool flight_count(sweep *state, kiln_progress variant, const kiln_code *code, kiln_error *failure) {
  if (code && code->not_stored)
    error_set(&failure, KILN_ERROR_SYSTEM, "%s for %s compiles but is not cached: %s",
              variant.kernel, variant.target, code->not_stored);
  kiln_counts *counts = &state->counts;
  ++*(failure                                ? &counts->failed
      : !code                                ? &counts->missing
      : code->origin == KILN_ORIGIN_COMPILED ? &counts->compiled
                                             : &counts->cached);
  if (code && state->options->pack)
    picks_add(
        &state->for_pack, &state->k->cache.disk,
        &(kiln_entry){code->entry->key, variant.kernel, variant.target, .params = variant.params});
  variant.code = failure ? nullptr : code;
  variant.error = failure;
  const bool going = report(state, variant);
  kiln_code_free(code);
  kiln_error_clear(&failure);
  return going;
}

static bool finish_task(sweep *state, kiln_task *task) {
  job *request = job_retain(task->request);
  kiln_error *failure = nullptr;
  const kiln_code *code = task_finish(task, &failure);
  const manifest_kernel *declared =
      code && state->kernel ? manifest_find(state->k->given.kernels, request->kernel, &failure)
                            : nullptr;
  if (declared && code->entry_count)
    launch_spec_check(&declared->launch, request->params, code->entries[0], &failure);
  const bool going = flight_count(state,
                                  (kiln_progress){.kernel = request->kernel,
                                                  .target = request->target.id,
                                                  .params = strings_list(request->params)},
                                  code, failure);
  job_release(request);
  return going;
}

// Finishes a task that has its outcome, and queues one that missed.
static bool settle(sweep *state, kiln_task *task) {
  if (!task->queued && !task->found && !task->error && task->plan.mode != TASK_LOOK_ONLY)
    task_queue(task);
  if (!task->queued) return finish_task(state, task);
  const size_t before = state->in_flight.count;
  PUSH(&state->memory, state->in_flight, task);
  if (state->in_flight.count == before) kiln_task_cancel(task);
  return arena_check(&state->memory, state->error);
}

// Frees a batch whose work is done or was never queued.
static bool dissolve(sweep *state, batch *ended) {
  if (!ended) return !*state->error;
  EACH(variant, ended->variants) {
    if (*state->error)
      kiln_task_cancel(*variant);
    else
      settle(state, *variant);
  }
  arena_free(&ended->memory);
  return !*state->error;
}

static size_t count_in_flight(const sweep *state) {
  return state->in_flight.count + state->batches.count;
}

// Returns whether anything had ended.
static bool collect(sweep *state) {
  bool any = false;
  for (size_t i = state->batches.count; i-- > 0 && !*state->error;) {
    batch *group = state->batches.items[i];
    if (!pool_is_done(&state->k->workers, &group->work)) continue;
    state->batches.items[i] = state->batches.items[--state->batches.count];
    any |= dissolve(state, group);
  }
  for (size_t i = state->in_flight.count; i-- > 0 && !*state->error;) {
    kiln_task *task = state->in_flight.items[i];
    if (!kiln_task_done(task)) continue;
    state->in_flight.items[i] = state->in_flight.items[--state->in_flight.count];
    any |= finish_task(state, task);
  }
  return any;
}

static bool wait_until_at_most(sweep *state, size_t most) {
  while (!*state->error && count_in_flight(state) > most) {
    pool_wait_for_any(&state->k->workers, &state->work_seen, tick_seconds);
    if (!collect(state) && !*state->error) report(state, (kiln_progress){});
  }
  return !*state->error;
}

bool flight_end_gathering(sweep *state) {
  batch *group = state->gathering;
  job_release(state->first);
  state->first = nullptr;
  state->gathering = nullptr;
  state->gathered = 0;
  if (!group || group->variants.count < 2 || *state->error) return dissolve(state, group);
  group->work.key = group->variants.items[0]->request->hash;
  if (!pool_submit(&state->k->workers, &group->work, state->error)) return dissolve(state, group);
  state->batches.items[state->batches.count++] = group;
  return wait_until_at_most(state, state->window - 1);
}

// Takes a task that has only been looked up.
static bool gather(sweep *state, kiln_task *task) {
  task_await(task);
  task->queued = false;
  task->plan.mode = TASK_AMONG_MANY;
  if (state->first && !batch_can_join(state->first, task->request) &&
      !flight_end_gathering(state)) {
    kiln_task_cancel(task);
    return false;
  }
  if (!state->first) state->first = job_retain(task->request);
  const bool missed = !task->found && !task->error;
  if (missed && !state->gathering) state->gathering = batch_new();
  batch *group = missed ? state->gathering : nullptr;
  const size_t before = group ? group->variants.count : 0;
  if (group) PUSH(&group->memory, group->variants, task);
  if ((!group || group->variants.count == before) && !settle(state, task)) return false;
  return ++state->gathered < state->kernel->batch || flight_end_gathering(state);
}

bool flight_add(sweep *state, kiln_task *task, bool batched) {
  return (batched ? gather(state, task) : settle(state, task)) &&
         wait_until_at_most(state, state->window - 1);
}

void flight_await(sweep *state) { wait_until_at_most(state, 0); }

static void cancel_the_rest(sweep *state) {
  // All are marked first, or a freed worker would start on the next.
  EACH(task, state->in_flight) (*task)->work.cancelled = true;
  EACH(group, state->batches) (*group)->work.cancelled = true;
  EACH(task, state->in_flight) kiln_task_cancel(*task);
  EACH(group, state->batches) {
    pool_cancel(&state->k->workers, &(*group)->work);
    dissolve(state, *group);
  }
}

kiln_counts flight_run(kiln *k, const kiln_prewarm_options *options,
                       void (*feed)(sweep *state, void *user), void *user, kiln_error **error) {
  if (!handle_is_usable(k, error)) return (kiln_counts){};
  kiln_error *cause = nullptr;
  kiln_prewarm_options ours = {};
  sweep state = {.k = k, .options = &ours, .error = &cause};
  const uint64_t evictions = usage_own(&k->cache.usage).of[COUNTER_EVICTIONS];
  if (handle_copy_struct(&ours, sizeof ours, options, "kiln_prewarm_options", &cause)) {
    if (ours.targets && !*ours.targets) ours.targets = nullptr;
    if (sweep_prepare(&state)) feed(&state, user);
  }
  cancel_the_rest(&state);
  handle_warn_of_evictions(k, evictions);
  if (ours.pack && !cause && !ours.dry_run && !state.counts.failed) {
    state.for_pack.winners =
        store_find_trials(&k->cache, &(tuning_problem){}, 1, &state.for_pack.memory);
    pack_write(ours.pack, &state.for_pack, ours.pack_sources, &cause);
  }
  arena_free(&state.for_pack.memory);
  arena_free(&state.memory);
  error_move(error, cause);
  return state.counts;
}
