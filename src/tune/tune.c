// The public calls that tune.
#include "api/best_known.h"
#include "base/clock.h"
#include "resolve/variants.h"
#include "tune/search.h"

// Sets the caller's parameters apart, and loads the default variant for them.
static bool load_default(search *self) {
  kiln *k = self->k;
  arena *memory = &self->memory;
  resolve_context any_variant = k->given;
  any_variant.ignores_requirements = true;
  job *asked = resolve_request(KILN_REQUEST(.kernel = self->options->kernel,
                                            .target = self->device->target.id,
                                            .params = self->options->params),
                               &any_variant, self->error);
  if (!asked) return false;
  const manifest_kernel *kernel =
      manifest_find(k->given.kernels, self->options->kernel, self->error);
  self->of = problem_of(memory, kernel, asked, self->device);
  self->variants = (space){memory, kernel, variant_params(memory, self->of.params),
                           pinned_by(memory, kernel, self->options->params, asked)};
  job_release(asked);
  if (kernel->first_tuned == kernel->axes.count)
    return FAIL(self->error, KILN_ERROR_INPUT, "%s: kernel '%s' has nothing under 'tune'",
                kernel->place, kernel->name);
  if (!variant_is_listed(kernel, self->variants.pinned))
    return FAIL(self->error, KILN_ERROR_INPUT,
                "%s: a search takes only values that '%s' lists under 'tune', and was given %s",
                kernel->place, kernel->name,
                strings_join(memory, self->variants.pinned.items, " "));
  const candidate usual = {{{variant_text(memory, kernel, kernel->defaults, PARAMS_TUNED)}}};
  self->first = kiln_get(
      k,
      KILN_REQUEST(.kernel = kernel->name, .params = space_params(&self->variants, &usual, memory)),
      self->error);
  error_add_context(self->error, "the default variant");
  return self->first != nullptr;
}

static bool describe_problem(search *self) {
  arena *memory = &self->memory;
  self->of.size = rig_size(&self->bench, self->first, memory);
  self->of.basis = arena_text(memory, self->first->sources.text);
  if (!space_fill(&self->variants, &self->of, self->error)) return false;
  self->fallback = space_find(&self->variants, variant_text(memory, self->variants.kernel,
                                                            self->first->params, PARAMS_TUNED));
  if (!self->fallback) return FAIL_NO_MEMORY(self->error);
  self->fallback->taken = self->fallback->row.result.is_default = true;
  return true;
}

// Also finds out, before any work is done, whether results can be stored.
static trials read_stored(search *self) {
  database *db = &self->k->cache.tunings;
  trials stored = {}, kept = {};
  if (!trials_read(db, &self->of, 0, &self->memory, &stored, self->error) &&
      fault_of(*self->error) == KILN_FAULT_DAMAGED_FILE) {
    const char *aside = database_set_aside(db, &self->memory);
    if (!aside) return kept;
    log_at(&self->k->log, KILN_LOG_WARNING, "the damaged tuning results are set aside as %s",
           aside);
    kiln_error_clear(self->error);
    stored = kept;
  }
  database_enter(db, DATABASE_WRITE, self->error);
  if (self->options->again) trials_delete(db, &self->of);
  // A narrowed search starts over only in its own part.
  EACH(row, stored) {
    const candidate *each = space_find(&self->variants, row->result.variant);
    if (!each || (self->options->again && each->wanted)) continue;
    PUSH(&self->memory, kept, *row);
    if (self->options->again) trials_put(db, row);
  }
  database_leave(db);
  return kept;
}

static bool resume(search *self) {
  const trials stored = read_stored(self);
  if (*self->error) return false;
  // What was wrong by another standard may be right by this one.
  bool judges_anew = search_has_own_standard(self);
  EACH(row, stored)
    judges_anew |= row->result.outcome == KILN_OUTCOME_WRONG &&
                   text_equal(row->result.variant, self->fallback->row.result.variant);
  EACH(row, stored) {
    candidate *each = space_find(&self->variants, row->result.variant);
    if (judges_anew && row->result.outcome == KILN_OUTCOME_WRONG) continue;
    each->row = *row;
    each->row.result.is_default = each == self->fallback;
    search_note(self, each);
  }
  candidate *culprit =
      self->options->culprit ? space_find(&self->variants, self->options->culprit) : nullptr;
  const char *reason =
      arena_text(&self->memory, self->options->culprit_reason ? self->options->culprit_reason
                                                              : "it ended the process");
  if (culprit && culprit == self->fallback && !self->options->reference)
    return FAIL(self->error, KILN_ERROR_DEVICE, "the default variant, which is the reference: %s",
                reason);
  if (culprit) search_record(self, culprit, KILN_OUTCOME_FAULTED, reason);
  return !*self->error;
}

static void summarise(search *self) {
  VECTOR(const kiln_trial *) ranked = {};
  EACH(each, self->tried) PUSH(&self->memory, ranked, &(*each)->row.result);
  self->tuning = (kiln_tuning){self->of.device,
                               self->of.params,
                               self->of.size,
                               ranked.items,
                               ranked.count,
                               HASH_COUNT(self->variants.by_variant),
                               self->fallback->row.result.seconds};
  arena_check(&self->memory, self->error);
}

static void run(search *self) {
  const kiln_tune_options *options = self->options;
  if (!options->kernel || !(options->tolerance >= 0) || !(options->budget_seconds >= 0))
    error_set(
        self->error, KILN_ERROR_INPUT,
        "tuning needs a manifest's kernel, and a tolerance and a budget that are not negative");
  if (*self->error || !(self->device = gpus_current(self->k, self->error)) || !load_default(self))
    return;
  if (rig_open(&self->bench, self->first, options, self->error) && describe_problem(self) &&
      resume(self)) {
    search_sweep(self);
    search_decide(self);
    summarise(self);
  }
  rig_close(&self->bench, self->error);
  space_free(&self->variants);
  kiln_release(self->first);
  error_add_context(self->error, "tuning %s", options->kernel);
}

const kiln_tuning *kiln_tune(kiln *k, const kiln_tune_options *options, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  kiln_error *cause = nullptr;
  search *self = arena_new_owner(sizeof *self);
  kiln_tune_options *ours = self ? arena_alloc(&self->memory, sizeof *ours) : nullptr;
  if (ours && handle_copy_struct(ours, sizeof *ours, options, "kiln_tune_options", &cause)) {
    *self = (search){self->memory, k, ours, .started = clock_now(), .error = &self->cause};
    run(self);
    cause = self->cause;
  }
  if (ours && !cause) return &self->tuning;
  if (self) arena_free(&self->memory);
  error_set_no_memory(&cause);
  error_move(error, cause);
  return nullptr;
}

void kiln_tuning_free(const kiln_tuning *tuning) {
  if (tuning) arena_free(&OWNER_OF(tuning, search, tuning)->memory);
}

const char *kiln_tunable_kernel(kiln *k, size_t index, const char *const **sizes) {
  if (!k || !k->given.kernels) return nullptr;
  EACH(kernel, k->given.kernels->kernels) {
    if (kernel->first_tuned == kernel->axes.count || index--) continue;
    if (sizes) *sizes = strings_list(kernel->tuning.sizes);
    return kernel->name;
  }
  return nullptr;
}
