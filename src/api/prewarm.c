// Compiles every variant of a manifest.
#include "api/flight.h"
#include "resolve/variants.h"

static bool start_variant(void *user, strings params) {
  sweep *state = user;
  if (!sweep_takes(state, params)) return true;
  const kiln_progress variant = {
      .kernel = state->kernel->name, .target = state->target->id, .params = strings_list(params)};
  const bool dry_run = state->options->dry_run, batched = state->kernel->batch > 1 && !dry_run &&
                                                          !state->options->winners &&
                                                          !state->k->strict;
  kiln_error *failure = nullptr;
  kiln_task *task = task_start(
      state->k,
      KILN_REQUEST(.kernel = variant.kernel, .target = variant.target, .params = variant.params,
                   .timeout_seconds = state->options->timeout_seconds),
      (task_plan){dry_run || batched ? TASK_LOOK_ONLY : TASK_AMONG_MANY, true, dry_run}, &failure);
  if (!task) return flight_count(state, variant, nullptr, failure);
  return flight_add(state, task, batched);
}

static void feed(sweep *state, void *user) {
  (void)user;
  if (!sweep_plan(state)) return;
  EACH(kernel, state->k->given.kernels->kernels) {
    const targets ids = sweep_targets_of(state, kernel);
    if (!arena_check(&state->memory, state->error)) return;
    EACH(id, ids) {
      sweep_turn_to(state, kernel, id);
      variants_visit(kernel, start_variant, state, state->error);
      if (!flight_end_gathering(state)) return;
    }
  }
  flight_await(state);
}

kiln_counts kiln_prewarm(kiln *k, const kiln_prewarm_options *options, kiln_error **error) {
  return flight_run(k, options, feed, nullptr, error);
}
