// Keeps the workers compiling ahead, and tries whichever variant is ready.
#include "api/task.h"
#include "base/clock.h"
#include "tune/search.h"

#include <math.h>

enum { AHEAD_PER_WORKER = 2, SMALL_SPACE = 512 };
constexpr double USUAL_BUDGET_SECONDS = 60;
static const double tick_seconds = 0.1;

typedef struct compiling {
  candidate *each;
  kiln_task *task; // NULL if it could not start, which loading it will report
} compiling;

// For the bare processor, which is the code that kiln_get looks for first.
static compiling start_compiling(search *self, candidate *each) {
  arena scratch = {};
  kiln_error *error = nullptr;
  kiln_task *task =
      task_start(self->k,
                 KILN_REQUEST(.kernel = self->of.kernel, .target = self->of.processor,
                              .params = space_params(&self->variants, each, &scratch)),
                 (task_plan){TASK_AMONG_MANY}, &error);
  kiln_error_clear(&error);
  arena_free(&scratch);
  return (compiling){each, task};
}

// A compile that has failed is not worth repeating in order to load it.
static void try_compiled(search *self, compiling done) {
  kiln_error *error = nullptr;
  if (done.task) kiln_code_free(task_finish(done.task, &error));
  if (error)
    search_blame(self, done.each, error, false);
  else
    search_try(self, done.each);
}

static double deadline_of(const search *self) {
  const double budget = self->options->budget_seconds;
  if (budget > 0) return self->started + budget;
  return self->variants.shuffled.count > SMALL_SPACE ? self->started + USUAL_BUDGET_SECONDS
                                                     : INFINITY;
}

void search_sweep(search *self) {
  const size_t window = (size_t)pool_size(&self->k->workers) * AHEAD_PER_WORKER;
  compiling *ahead = arena_alloc(&self->memory, window * sizeof *ahead);
  size_t count = 0;
  uint64_t seen = 0;
  while (arena_check(&self->memory, self->error) && !*self->error &&
         clock_now() < deadline_of(self)) {
    for (candidate *next; count < window && (next = space_take(&self->variants));)
      ahead[count++] = start_compiling(self, next);
    if (!count) break;
    // The reference is made while the first of them compile.
    if (!search_make_reference(self)) break;
    size_t ready = 0;
    while (ready < count && !kiln_task_done(ahead[ready].task)) ready++;
    if (ready == count) {
      if (search_report(self, nullptr, nullptr))
        pool_wait_for_any(&self->k->workers, &seen, tick_seconds);
      continue;
    }
    const compiling done = ahead[ready];
    memmove(ahead + ready, ahead + ready + 1, (--count - ready) * sizeof *ahead);
    try_compiled(self, done);
  }
  for (size_t i = 0; i < count; i++)
    if (ahead[i].task) ahead[i].task->work.cancelled = true;
  for (size_t i = 0; i < count; i++) kiln_task_cancel(ahead[i].task);
}
