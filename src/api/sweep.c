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

void sweep_turn_to(sweep *state, const manifest_kernel *kernel, const target *id) {
  state->kernel = kernel;
  state->target = id;
  state->winners = (trials){};
  dealer_start(&state->shards);
  kiln_error *error = nullptr;
  digest_name file;
  if (state->options->winners && sources_hash(kernel, state->k->given.embedded, &file, &error))
    state->winners = store_find_trials(
        &state->k->cache,
        &(tuning_problem){kernel->name, .file = file.text, .processor = id->processor}, 1,
        &state->memory);
  kiln_error_clear(&error);
}

static bool is_winner_or_stands_in(const sweep *state, strings params) {
  arena memory = {};
  const manifest_kernel *kernel = state->kernel;
  const char *chosen = variant_text(&memory, kernel, params, PARAMS_OF_CALLER),
             *tuned = variant_text(&memory, kernel, params, PARAMS_TUNED);
  bool wins = false, has_winner = false;
  EACH(winner, state->winners) {
    if (!text_equal(winner->of.params, chosen) ||
        !variant_is_listed(kernel, variant_params(&memory, winner->result.variant)))
      continue;
    has_winner = true;
    wins |= text_equal(winner->result.variant, tuned);
  }
  if (!has_winner)
    wins = text_equal(tuned, variant_text(&memory, kernel, kernel->defaults, PARAMS_TUNED));
  arena_free(&memory);
  return wins;
}

bool sweep_takes(sweep *state, strings params) {
  if (state->options->winners && !is_winner_or_stands_in(state, params)) return false;
  return !state->options->shard ||
         dealer_next(&state->shards, state->kernel, params) + 1 == state->options->shard;
}

static bool count_variant(void *user, strings params) {
  (void)params;
  ++*(size_t *)user;
  return true;
}

static bool count_taken(void *user, strings params) {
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
  if (!sources_hash(kernel, state->k->given.embedded, &(digest_name){}, state->error) ||
      !variants_visit(kernel, count_variant, &variants, state->error))
    return false;
  if (!variants || !ids.count)
    log_at(&state->k->log, KILN_LOG_WARNING, "%s: kernel '%s' is left out: %s", kernel->place,
           kernel->name,
           variants ? "it is for none of these targets" : "no variant meets its requirements");
  const bool takes_all = !state->options->shard && !state->options->winners;
  if (takes_all) state->counts.total += variants * ids.count;
  for (size_t i = 0; !takes_all && i < ids.count; i++) {
    sweep_turn_to(state, kernel, &ids.items[i]);
    variants_visit(kernel, count_taken, state, state->error);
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

bool sweep_prepare(sweep *state) {
  EACH_LISTED(text, state->options->targets) {
    target id;
    if (!target_parse(*text, &id, state->error)) return false;
    targets_add(&state->memory, &state->wanted, &id);
  }
  state->window = (size_t)pool_size(&state->k->workers) * TASKS_PER_WORKER;
  state->batches.items = arena_alloc(&state->memory, state->window * sizeof(batch *));
  return check_options(state);
}

// Compiling for a cache that cannot keep it would waste the whole run.
bool sweep_check_means(sweep *state) {
  return arena_check(&state->memory, state->error) &&
         (state->options->dry_run || store_check_writable(&state->k->cache, state->error)) &&
         check_targets(state, state->wanted);
}

bool sweep_plan(sweep *state) {
  const manifest *all = state->k->given.kernels;
  if (!all) return FAIL(state->error, KILN_ERROR_INPUT, "prewarming needs a manifest");
  if (!state->options->targets) state->wanted = all->targets;
  if (!variants_check_limits(all, state->error)) return false;
  EACH(kernel, all->kernels)
    if (!plan_kernel(state, kernel)) return false;
  state->shards = dealer_new(&state->memory, state->options->shard_count);
  if (!sweep_check_means(state)) return false;
  EACH(kernel, all->kernels)
    if (!check_targets(state, sweep_targets_of(state, kernel))) return false;
  return true;
}
