#include "compile/pool.h"
#include "support/units.h"

#include <unistd.h>

static pthread_barrier_t meeting;
static atomic_int inside, most_inside, runs;

static void meet(work *self, worker *assigned) {
  (void)self, (void)assigned;
  pthread_barrier_wait(&meeting);
  runs++;
}

static void linger(work *self, worker *assigned) {
  (void)self, (void)assigned;
  const int now = ++inside;
  if (now > most_inside) most_inside = now;
  usleep(2000);
  inside--;
  runs++;
}

static void run_all(unsigned size, void (*run)(work *, worker *), int count, int keys) {
  pool workers;
  work *items = arena_alloc(test_memory, (size_t)count * sizeof *items);
  kiln_error *error = nullptr;
  pool_init(&workers, size, 0, nullptr);
  for (int i = 0; i < count; i++) {
    items[i] = (work){.run = run, .key = {{(uint8_t)(i % keys)}}};
    ck_assert(pool_submit(&workers, &items[i], &error));
  }
  for (int i = 0; i < count; i++) pool_wait(&workers, &items[i]);
  ck_assert_int_eq(runs, count);
  pool_free(&workers);
}

// Each waits for the others, so this ends only if all run at once.
START_TEST(different_keys_run_side_by_side) {
  pthread_barrier_init(&meeting, nullptr, 4);
  run_all(4, meet, 40, 40);
}
END_TEST

START_TEST(no_more_run_than_the_pool_has_room_for) {
  run_all(2, linger, 40, 40);
  ck_assert_int_le(most_inside, 2);
}
END_TEST

START_TEST(one_key_runs_one_at_a_time) {
  run_all(4, linger, 40, 1);
  ck_assert_int_eq(most_inside, 1);
}
END_TEST

START_TEST(cancelled_work_never_runs) {
  pool workers;
  work first = {.run = meet}, second = {.run = linger};
  kiln_error *error = nullptr;
  pthread_barrier_init(&meeting, nullptr, 2);
  pool_init(&workers, 1, 0, nullptr);
  ck_assert(pool_submit(&workers, &first, &error) && pool_submit(&workers, &second, &error));
  ck_assert(!pool_is_done(&workers, &second));
  pool_cancel(&workers, &second);
  pthread_barrier_wait(&meeting);
  pool_wait(&workers, &first);
  pool_free(&workers);
  ck_assert_int_eq(runs, 1);
}
END_TEST

void tests(TCase *all) {
  ADD(different_keys_run_side_by_side);
  ADD(no_more_run_than_the_pool_has_room_for);
  ADD(one_key_runs_one_at_a_time);
  ADD(cancelled_work_never_runs);
}
