#include "compile/turn.h"
#include "support/units.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { THREADS = 16, CPUS = 3 };

static const digest key = {{1}}, other_key = {{2}};
static atomic_bool never, done;
static atomic_int inside, most_inside, compiles;

static turn new_turn(void) {
  static unsigned cpus[CPUS] = {0, 1, 2};
  turn made = {};
  turn_open(&made, "lock", (cpu_numbers){cpus, CPUS}, 1);
  return made;
}

static bool is_done(void *user) {
  (void)user;
  return done;
}

static void linger(void) {
  const int now = ++inside;
  for (int most = most_inside;
       now > most && !atomic_compare_exchange_weak(&most_inside, &most, now);)
    continue;
  usleep(100000);
  inside--;
  compiles++;
}

static void *compile_key(void *succeeds) {
  turn own = new_turn();
  if (!turn_take_key(&own, &key, is_done, nullptr, &never)) {
    linger();
    done = succeeds != nullptr;
  }
  turn_end(&own, false);
  return nullptr;
}

static void *use_cpu(void *user) {
  turn own = new_turn();
  turn_take_cpu(&own, false, &never);
  linger();
  turn_end(&own, false);
  return user;
}

static void run_threads(void *(*run)(void *), void *user, pid_t to_kill) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], nullptr, run, user);
  if (to_kill) {
    usleep(200000);
    ck_assert_int_eq(compiles, 0);
    kill(to_kill, SIGKILL);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], nullptr);
}

// A process that has the key and every CPU.
static pid_t start_holder(void) {
  int ends[2];
  char ready = 0;
  ck_assert_int_eq(pipe(ends), 0);
  const pid_t holder = fork();
  if (holder) {
    ck_assert_int_eq(read(ends[0], &ready, 1), 1);
    return holder;
  }
  for (int i = 0; i < CPUS; i++) {
    turn own = new_turn();
    turn_try_key(&own, &key);
    turn_take_cpu(&own, false, &never);
  }
  if (write(ends[1], &ready, 1) == 1) pause();
  _exit(1);
}

START_TEST(one_takes_over_from_a_killed_holder) {
  run_threads(compile_key, &done, start_holder());
  ck_assert_int_eq(compiles, 1);
}
END_TEST

START_TEST(a_stopped_holder_is_passed_over) {
  const pid_t holder = start_holder();
  kill(holder, SIGSTOP);
  run_threads(compile_key, &done, 0);
  ck_assert_int_eq(compiles, 1);
  turn own = new_turn();
  ck_assert(turn_take_cpu(&own, false, &never));
  kill(holder, SIGKILL);
}
END_TEST

START_TEST(a_key_that_keeps_failing_does_not_line_its_waiters_up) {
  run_threads(compile_key, nullptr, 0);
  ck_assert_int_eq(compiles, THREADS);
  ck_assert_int_gt(most_inside, 1);
}
END_TEST

START_TEST(another_key_is_free_and_a_wait_can_be_cancelled) {
  const pid_t holder = start_holder();
  turn own = new_turn();
  ck_assert(!turn_try_key(&own, &key) && turn_try_key(&own, &other_key));
  atomic_bool cancelled = true;
  ck_assert(!turn_take_key(&own, &key, is_done, nullptr, &cancelled));
  kill(holder, SIGKILL);
}
END_TEST

START_TEST(no_more_run_than_there_are_cpus) {
  run_threads(use_cpu, nullptr, 0);
  ck_assert_int_eq(most_inside, CPUS);
}
END_TEST

void tests(TCase *all) {
  ADD(one_takes_over_from_a_killed_holder);
  ADD(a_stopped_holder_is_passed_over);
  ADD(a_key_that_keeps_failing_does_not_line_its_waiters_up);
  ADD(another_key_is_free_and_a_wait_can_be_cancelled);
  ADD(no_more_run_than_there_are_cpus);
}
