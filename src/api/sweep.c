#include "api/sweep.h"

#include "api/toolchains.h"
#include "resolve/sources.h"
#include "resolve/variants.h"
#include "store/inspection.h"

// Tasks in flight for each worker: enough that none waits, few enough that memory stays flat.
enum { TASKS_PER_WORKER = 4 };

// The caller's targets are only narrowed. A kernel that has none of the manifest's keeps its own,
// rather than never being built.
targets sweep_targets_of(sweep *state, const manifest_kernel *kernel) {
  const targets both = variant_targets(&state->memory, kernel, state->wanted);
  return both.count || state->options->targets ? both : kernel->targets;
}

static bool count_variant(void *user, strings params) {
  (void)params;
  ++*(size_t *)user;
  return true;
}

static bool plan_kernel(sweep *state, const manifest_kernel *kernel) {
  const targets ids = sweep_targets_of(state, kernel);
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
    const toolchain *tools = toolchain_identify(state->k, id->platform, state->error);
    if (!tools) return false;
    if (toolchain_check_target(tools, id, state->error)) continue;
    if (!state->options->targets) manifest_blame_target(state->k->kernels, id, state->error);
    return false;
  }
  return true;
}

static bool check_all_targets(sweep *state) {
  EACH(kernel, state->k->kernels->kernels)
    if (!check_targets(state, sweep_targets_of(state, kernel))) return false;
  return check_targets(state, state->wanted);
}

bool sweep_plan(sweep *state) {
  const manifest *all = state->k->kernels;
  if (!all) return FAIL(state->error, KILN_ERROR_INPUT, "prewarming needs a manifest");
  if (!state->options->targets) state->wanted = all->targets;
  EACH_LISTED(text, state->options->targets) {
    target id;
    if (!target_parse(*text, &id, state->error)) return false;
    targets_add(&state->memory, &state->wanted, &id);
  }
  if (!variants_check_limits(all, state->error)) return false;
  EACH(kernel, all->kernels)
    if (!plan_kernel(state, kernel)) return false;
  state->window = (size_t)pool_size(&state->k->workers) * TASKS_PER_WORKER;
  state->batches.items = arena_alloc(&state->memory, state->window * sizeof(batch *));
  // Compiling for a cache that cannot keep it would waste the whole run.
  return arena_check(&state->memory, state->error) &&
         (state->options->dry_run || store_check_writable(&state->k->cache, state->error)) &&
         check_all_targets(state);
}
