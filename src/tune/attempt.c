#include "tune/search.h"

enum { ROUNDS = 7, ROUNDS_IF_BEHIND = 3 };
// Times the best so far. A first launch may also pay for something that the later ones do not.
static const double hopeless = 3, behind = 1.25, first_launch_seconds = 2e-4;

bool search_report(search *self, const candidate *running, const candidate *ended) {
  const kiln_tune_options *options = self->options;
  const kiln_tune_progress progress = {self->done, self->variants.shuffled.count,
                                       running ? running->row.result.variant : nullptr,
                                       ended ? &ended->row.result : nullptr};
  if (options->on_progress && !options->on_progress(options->user, &progress))
    error_set(self->error, KILN_ERROR_CANCELLED, "the search was stopped");
  return !*self->error;
}

void search_note(search *self, candidate *each) {
  if (!each->tried) PUSH(&self->memory, self->tried, each);
  self->done += !each->tried && each->wanted;
  each->taken = each->tried = true;
  if (!trial_ran_right(&each->row) ||
      (self->best_seconds > 0 && each->row.result.seconds >= self->best_seconds))
    return;
  self->best_seconds = each->row.result.seconds;
  space_favour(&self->variants, each);
}

void search_record(search *self, candidate *each, kiln_outcome outcome, const char *reason) {
  database *db = &self->k->cache.tunings;
  each->row.result.outcome = outcome;
  each->row.result.reason = reason;
  each->row.place = 0;
  if (!trial_ran_right(&each->row)) each->row.result.seconds = 0;
  search_note(self, each);
  database_enter(db, DATABASE_WRITE, self->error);
  trials_put(db, &each->row);
  if (database_leave(db)) search_report(self, nullptr, each);
}

void search_blame(search *self, candidate *each, kiln_error *cause, bool has_run) {
  const kiln_status status = kiln_error_status(cause);
  const bool is_own = status == KILN_ERROR_INPUT || status == KILN_ERROR_COMPILE ||
                      status == KILN_ERROR_CRASH || status == KILN_ERROR_TIMEOUT ||
                      status == KILN_ERROR_MEMORY || status == KILN_ERROR_DEVICE;
  if (!is_own || (each == self->fallback && !self->has_reference)) {
    if (is_own) error_add_context(&cause, "the default variant, which is the reference");
    error_move(self->error, cause);
    return;
  }
  const bool faulted = has_run && status == KILN_ERROR_DEVICE;
  search_record(self, each, faulted ? KILN_OUTCOME_FAULTED : KILN_OUTCOME_DROPPED,
                arena_copy(&self->memory, kiln_error_text(cause), error_message_size(cause)));
  kiln_error_clear(&cause);
  if (faulted && !*self->error && !rig_restore(&self->bench, true, self->error))
    error_add_context(self->error,
                      "a variant has left the device unusable; a new process goes on without it");
}

kiln_kernel *search_load(search *self, candidate *each) {
  if (!search_report(self, nullptr, nullptr)) return nullptr;
  arena scratch = {};
  kiln_error *cause = nullptr;
  kiln_kernel *kernel =
      kiln_get(self->k,
               KILN_REQUEST(.kernel = self->of.kernel,
                            .params = space_params(&self->variants, each, &scratch)),
               &cause);
  arena_free(&scratch);
  if (kernel && rig_fits(&self->bench, kernel, &cause)) {
    const kiln_metadata *metadata = kernel->function.kernel;
    each->row.sources = arena_text(&self->memory, kernel->sources.text);
    each->row.result.vgprs = metadata->vgprs;
    each->row.result.occupancy = kernel_usual_occupancy(kernel, &cause) *
                                 ((kernel_block_threads(kernel) - 1) / metadata->wave_size + 1);
  }
  if (!cause) return kernel;
  kiln_release(kernel);
  search_blame(self, each, cause, false);
  return nullptr;
}

double search_run(search *self, candidate *each, const kiln_kernel *kernel, bool checked) {
  if (!search_report(self, each, nullptr)) return 0;
  kiln_error *cause = nullptr;
  const double seconds = rig_run(&self->bench, kernel, checked, &cause);
  if (!cause && !self->has_reference)
    self->has_reference = rig_take_reference(&self->bench, &cause);
  const char *difference =
      checked ? rig_check(&self->bench, self->in_final, &self->memory, &cause) : nullptr;
  if (cause)
    search_blame(self, each, cause, true);
  else if (difference)
    search_record(self, each, KILN_OUTCOME_WRONG, difference);
  // A clock can be too coarse for a launch.
  return cause || difference ? 0 : seconds > 1e-9 ? seconds : 1e-9;
}

static void check_and_time(search *self, candidate *each, const kiln_kernel *kernel) {
  const double best = self->best_seconds, first = search_run(self, each, kernel, true);
  double seconds[ROUNDS] = {first}, *median = &each->row.result.seconds;
  size_t count = 0;
  if (!(first > 0)) return;
  *median = first;
  for (bool going = !(best > 0 && first > hopeless * best + first_launch_seconds);
       going && count < ROUNDS;) {
    if (!((seconds[count++] = search_run(self, each, kernel, false)) > 0)) return;
    *median = median_of(seconds, count);
    going = count < ROUNDS_IF_BEHIND || !(best > 0 && *median > behind * best);
  }
  search_record(self, each, count == ROUNDS ? KILN_OUTCOME_TIMED : KILN_OUTCOME_SLOW, "");
}

void search_try(search *self, candidate *each) {
  kiln_kernel *kernel = search_load(self, each);
  if (kernel) check_and_time(self, each, kernel);
  kiln_release(kernel);
}

bool search_make_reference(search *self) {
  if (!self->has_reference && self->options->reference)
    self->has_reference = rig_take_reference(&self->bench, self->error);
  if (!*self->error && !self->fallback->tried) search_try(self, self->fallback);
  if (!*self->error && !self->has_reference) search_run(self, self->fallback, self->first, true);
  return !*self->error;
}
