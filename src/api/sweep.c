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

bool sweep_takes(sweep *state, strings params) {
  return !state->options->shard ||
         dealer_next(&state->shards, state->kernel, params) + 1 == state->options->shard;
}

static bool count_variant(void *user, strings params) {
  (void)params;
  ++*(size_t *)user;
  return true;
}

static bool count_in_shard(void *user, strings params) {
  sweep *state = user;
  state->counts.total += sweep_takes(state, params);
  return true;
}

static bool check_options(sweep *state) {
  const kiln_prewarm_options *options = state->options;
  if (!options->shard != !options->shard_count || options->shard > options->shard_count ||
      options->shard_count > SHARD_LIMIT)
    return FAIL(state->error, KILN_ERROR_INPUT,
                "there is no shard %u of %u; they count from 1, up to %d", options->shard,
                options->shard_count, SHARD_LIMIT);
  state->shards = dealer_new(&state->memory, options->shard_count);
  return arena_check(&state->memory, state->error) &&
         (!options->pack || pack_check_destination(options->pack, state->error));
}

static bool plan_kernel(sweep *state, const manifest_kernel *kernel) {
  const targets ids = sweep_targets_of(state, kernel);
  if (!ids.count && !state->wanted.count)
    return FAIL(state->error, KILN_ERROR_INPUT,
                "%s: kernel '%s' has no targets; list some under 'targets' or give one",
                kernel->place, kernel->name);
  size_t variants = 0;
  if (!sources_check(kernel, state->k->given.embedded, state->error) ||
      !variants_visit(kernel, count_variant, &variants, state->error))
    return false;
  if (!variants || !ids.count)
    log_at(&state->k->log, KILN_LOG_WARNING, "%s: kernel '%s' is left out: %s", kernel->place,
           kernel->name,
           variants ? "it is for none of these targets" : "no variant meets its requirements");
  if (!state->options->shard) state->counts.total += variants * ids.count;
  state->kernel = kernel;
  for (size_t i = 0; state->options->shard && i < ids.count; i++) {
    dealer_start(&state->shards);
    variants_visit(kernel, count_in_shard, state, state->error);
  }
  return true;
}

static bool check_targets(sweep *state, targets ids) {
  EACH(id, ids) {
    const toolchain *tools = toolchain_identify(state->k, id->platform, state->error);
    if (!tools) return false;
    if (toolchain_check_target(tools, id, state->error)) continue;
    if (!state->options->targets) manifest_blame_target(state->k->given.kernels, id, state->error);
    return false;
  }
  return true;
}

static bool check_all_targets(sweep *state) {
  EACH(kernel, state->k->given.kernels->kernels)
    if (!check_targets(state, sweep_targets_of(state, kernel))) return false;
  return check_targets(state, state->wanted);
}

bool sweep_plan(sweep *state) {
  const manifest *all = state->k->given.kernels;
  if (!all) return FAIL(state->error, KILN_ERROR_INPUT, "prewarming needs a manifest");
  if (!state->options->targets) state->wanted = all->targets;
  EACH_LISTED(text, state->options->targets) {
    target id;
    if (!target_parse(*text, &id, state->error)) return false;
    targets_add(&state->memory, &state->wanted, &id);
  }
  if (!check_options(state) || !variants_check_limits(all, state->error)) return false;
  EACH(kernel, all->kernels)
    if (!plan_kernel(state, kernel)) return false;
  state->shards = dealer_new(&state->memory, state->options->shard_count);
  state->window = (size_t)pool_size(&state->k->workers) * TASKS_PER_WORKER;
  state->batches.items = arena_alloc(&state->memory, state->window * sizeof(batch *));
  // Compiling for a cache that cannot keep it would waste the whole run.
  return arena_check(&state->memory, state->error) &&
         (state->options->dry_run || store_check_writable(&state->k->cache, state->error)) &&
         check_all_targets(state);
}
