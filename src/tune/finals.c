// The finalists take turns, so that a device that warms up or is shared slows them alike.
#include "base/clock.h"
#include "tune/search.h"

#include <stdlib.h>

enum { FINALISTS = 8, FEWEST_ROUNDS = 7, MOST_ROUNDS = 41 };
constexpr double FINAL_SECONDS = 1;
static const double within_reach = 1.15;

typedef struct finalist {
  candidate *each;
  kiln_kernel *kernel;
  double seconds[MOST_ROUNDS];
} finalist;

// Those that have been through the final have a place, and come first.
static int compare_candidates(const void *left, const void *right) {
  const trial *a = &(*(candidate *const *)left)->row, *b = &(*(candidate *const *)right)->row;
  if (trial_ran_right(a) != trial_ran_right(b)) return trial_ran_right(a) ? -1 : 1;
  if (!trial_ran_right(a) && a->result.outcome != b->result.outcome)
    return a->result.outcome < b->result.outcome ? -1 : 1;
  if (a->place != b->place) return a->place - 1 < b->place - 1 ? -1 : 1;
  if (a->result.seconds != b->result.seconds) return a->result.seconds < b->result.seconds ? -1 : 1;
  return a->result.is_default != b->result.is_default
             ? b->result.is_default - a->result.is_default
             : strverscmp(a->result.variant, b->result.variant);
}

static void rank(search *self) {
  qsort(self->tried.items, self->tried.count, sizeof(candidate *), compare_candidates);
}

// The default is among them, so that the speed-up is of two times taken together.
static size_t choose_finalists(search *self, finalist *chosen) {
  size_t count = 0;
  const double fastest = self->tried.items[0]->row.result.seconds;
  for (size_t i = 0; i < self->tried.count && trial_ran_right(&self->tried.items[i]->row); i++) {
    candidate *each = self->tried.items[i];
    if (each == self->fallback ||
        (i < FINALISTS && each->row.result.seconds <= within_reach * fastest))
      chosen[count++] = (finalist){each};
  }
  for (size_t i = 0; i < count; i++) chosen[i].kernel = search_load(self, chosen[i].each);
  return count;
}

// Each is checked again in the first round and the last, which can catch a race. Returns whether
// all came through.
static bool hold_final(search *self) {
  finalist all[FINALISTS + 1];
  const size_t count = choose_finalists(self, all);
  const double deadline = clock_now() + FINAL_SECONDS;
  size_t rounds = 0;
  bool sound = true;
  for (size_t i = 0; i < count; i++)
    sound &= all[i].kernel && search_run(self, all[i].each, all[i].kernel, true) > 0;
  for (; sound && rounds < MOST_ROUNDS && (rounds < FEWEST_ROUNDS || clock_now() < deadline);
       rounds++)
    for (size_t i = 0; sound && i < count; i++)
      sound = (all[i].seconds[rounds] = search_run(self, all[i].each, all[i].kernel, false)) > 0;
  for (size_t i = 0; sound && i < count; i++)
    sound = search_run(self, all[i].each, all[i].kernel, true) > 0;
  for (size_t i = 0; i < count; i++) {
    trial *row = &all[i].each->row;
    kiln_release(all[i].kernel);
    if (!sound) continue;
    row->result.seconds = median_of(all[i].seconds, rounds);
    row->result.outcome = KILN_OUTCOME_TIMED;
  }
  finalist *winner = all;
  for (size_t i = 1; i < count; i++)
    if (compare_candidates(&all[i].each, &winner->each) < 0) winner = &all[i];
  if (sound && count) winner->each->row.place = 1;
  return sound;
}

static void store_places(search *self) {
  database *db = &self->k->cache.tunings;
  database_enter(db, DATABASE_WRITE, self->error);
  trials_delete(db, &self->of);
  for (size_t i = 0; i < self->tried.count; i++) {
    trial *row = &self->tried.items[i]->row;
    row->place = trial_ran_right(row) ? (uint32_t)i + 1 : 0;
    trials_put(db, row);
  }
  database_leave(db);
  self->k->searches++;
}

// A caller's own data, reference or tolerance may show a fault that the stored search could not.
static bool is_decided(search *self) {
  EACH(each, self->tried)
    if (trial_ran_right(&(*each)->row) && !(*each)->row.place) return false;
  candidate *winner = self->tried.items[0];
  if (winner->row.place != 1 || self->options->args || search_has_own_standard(self)) return false;
  // It may read a header that the default does not.
  const char *stored = winner->row.sources;
  kiln_release(search_load(self, winner));
  return winner->row.place == 1 && text_equal(stored, winner->row.sources);
}

void search_decide(search *self) {
  if (*self->error || (!self->fallback->tried && !search_make_reference(self))) return;
  rank(self);
  if (is_decided(self)) return;
  self->in_final = true;
  do {
    EACH(each, self->tried) (*each)->row.place = 0;
    rank(self);
    const kiln_trial *fastest = &self->tried.items[0]->row.result;
    if (!trial_ran_right(&self->tried.items[0]->row))
      error_set(self->error, KILN_ERROR_COMPILE,
                "no variant gives the reference's output; in one, %s", fastest->reason);
  } while (!*self->error && search_make_reference(self) && !hold_final(self) && !*self->error);
  search_report(self, nullptr, nullptr);
  if (*self->error) return;
  rank(self);
  store_places(self);
}
