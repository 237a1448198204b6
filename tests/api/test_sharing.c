// Threads and processes that use one cache at once.
#include "support/compiling.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 64, THREADS = 8 };

static uint64_t count_misses(void) {
  uint64_t sum = 0;
  const kiln_usage usage = stats().usage;
  for (kiln_cause cause = 0; kiln_cause_name(cause); cause++) sum += usage.misses[cause];
  return sum;
}

static pid_t start_tool(const char *const *arguments) {
  const int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const pid_t tool = start_program(arguments, -1, log, log);
  close(log);
  return tool;
}

// Returns the most compilers that were seen at once.
static int run_many(int count, int keys) {
  int most = 0;
  write_file("k.hip", STORE_VALUE);
  for (int i = 0; i < count; i++)
    start_tool(KILN_LIST(KILN_TOOL, "compile", "k.hip", "-t", "gfx90a", "-D",
                         format("VALUE=%d", i % keys)));
  for (int status = 0; count; usleep(5000)) {
    const int compilers = count_processes("kiln-worker");
    if (compilers > most) most = compilers;
    for (; count && waitpid(-1, &status, WNOHANG) > 0; count--) ck_assert_int_eq(status, 0);
  }
  assert_lacks(read_file("log", nullptr), "warning");
  return most;
}

static int count_cpus(void) {
  const kiln_setup *setup = kiln_get_setup(handle(), nullptr);
  const int cpus = (int)setup->workers;
  kiln_setup_free(setup);
  return cpus;
}

START_TEST(many_processes_that_ask_at_once_cause_one_compile) {
  const int most = run_many(PROCESSES, 1);
  ck_assert_int_le(most, count_cpus());
  ck_assert_uint_eq(count_misses(), 1);
  ck_assert_uint_eq(stats().usage.hits, PROCESSES - 1);
}
END_TEST

START_TEST(together_they_run_no_more_compilers_than_there_are_cpus) {
  // The last to start may find a worker that is idle, because nobody was waiting when it finished.
  const int most = run_many(PROCESSES, PROCESSES / 2);
  ck_assert_int_le(most, count_cpus() + 1);
  ck_assert_uint_eq(count_misses(), PROCESSES / 2);
  ck_assert_uint_eq(stats().preludes, 1);
}
END_TEST

static const int interruptions[] = {SIGKILL, SIGSTOP};

START_TEST(a_holder_delays_neither_other_keys_nor_anybody_once_it_is_killed_or_stopped) {
  // Its compiler waits for the pipe.
  write_file("k.s", ".include \"pause\"\nv_mov_b32 v0, 1000\n");
  ck_assert_int_eq(mkfifo("pause", 0600), 0);
  const pid_t holder = start_tool(KILN_LIST(KILN_TOOL, "compile", "k.s", "-t", "gfx90a"));
  FILE *pause = fopen("pause", "we");
  require(pause, "pause");
  ck_assert_int_eq(unlink("pause"), 0);
  write_file("pause", "");
  kiln_task *waiting = kiln_compile_async(reopen(KILN_OPTIONS(.workers = 2)),
                                          KILN_REQUEST(.file = "k.s", .target = "gfx90a"), nullptr);
  COMPILED(.text = "s_endpgm\n", .name = "other.s");
  ck_assert(!kiln_task_done(waiting));
  kill(holder, interruptions[_i]);
  const kiln_code *code = kiln_task_wait(waiting, nullptr);
  ck_assert(code && code_has_constant(code, 1000));
  kiln_code_free(code);
  kill(holder, SIGKILL);
  fclose(pause);
}
END_TEST

START_TEST(two_prewarms_share_the_work) {
  write_file("k.hip", "template <int N> __global__ void k(int *out) { *out = N; }\n");
  write_file("m.yaml", format("targets: [gfx90a]\nkernels:\n  k:\n    source: k.hip\n    entry: "
                              "k<{N}>\n    batch: %d\n    tune: {N: [1, 2, 3, 4, 5, 6, 7, 8]}\n",
                              _i ? 4 : 1));
  const pid_t first = start_tool(KILN_LIST(KILN_TOOL, "prewarm", "m.yaml")),
              second = start_tool(KILN_LIST(KILN_TOOL, "prewarm", "m.yaml"));
  ck_assert(wait_for_program(first, nullptr) == 0 && wait_for_program(second, nullptr) == 0);
  ck_assert_uint_eq(count_misses(), 8);
}
END_TEST

typedef struct asker {
  kiln *k;
  int rounds, wrong;
} asker;

static void *ask_for_all(void *user) {
  asker *self = user;
  for (int i = 0; i < self->rounds; i++) {
    char param[32];
    snprintf(param, sizeof param, "VALUE=%d", 1000 + i % 4);
    const kiln_code *code =
        kiln_compile(self->k,
                     KILN_REQUEST(.text = "v_mov_b32 v0, VALUE\n", .name = "k.s",
                                  .target = "gfx90a", .params = KILN_LIST(param)),
                     nullptr);
    self->wrong += !code || !code_has_constant(code, 1000 + (unsigned)i % 4);
    kiln_code_free(code);
  }
  return nullptr;
}

static bool go_on(void *user, const kiln_entry *entry) {
  (void)user, (void)entry;
  return true;
}

static void maintain(void) {
  kiln_error *error = nullptr;
  kiln_list(handle(), go_on, nullptr, &error);
  ck_assert_uint_eq(kiln_verify(handle(), nullptr, &error).problems, 0);
  kiln_prune(handle(), nullptr, 1, &error);
  assert_no_error(error);
  stats();
  usleep(20000);
}

// The second time, while another thread keeps emptying the cache.
START_TEST(threads_of_two_handles_get_the_right_code) {
  kiln *other = kiln_open(KILN_OPTIONS(.memory_limit = 20000), nullptr);
  pthread_t threads[THREADS];
  asker askers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    askers[i] = (asker){i % 2 ? other : handle(), 2000};
    pthread_create(&threads[i], nullptr, ask_for_all, &askers[i]);
  }
  for (int round = 0; _i && round < 20; round++) maintain();
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], nullptr);
    ck_assert_int_eq(askers[i].wrong, 0);
  }
  kiln_close(other);
  ck_assert_uint_eq(count_misses() + stats().usage.hits, THREADS * 2000UL);
  ck_assert(_i || count_misses() == 4);
}
END_TEST

void tests(TCase *all) {
  ADD(many_processes_that_ask_at_once_cause_one_compile);
  ADD(together_they_run_no_more_compilers_than_there_are_cpus);
  ADD_FOR_EACH(a_holder_delays_neither_other_keys_nor_anybody_once_it_is_killed_or_stopped,
               interruptions);
  tcase_add_loop_test(all, two_prewarms_share_the_work, 0, 2);
  tcase_add_loop_test(all, threads_of_two_handles_get_the_right_code, 0, 2);
}
