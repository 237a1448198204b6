// Whatever a compiler does, the application goes on and is left as it was.
#include "support/compiling.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static const struct {
  const char *file, *options[3], *message;
} deaths[] = {{INPUT("fatal.hip"), {nullptr}, "LLVM ERROR: #pragma clang __debug llvm_fatal_error"},
              {INPUT("varied.hip"), {"-mllvm", "-no-such-option"}, "-no-such-option"},
              {"crash.hip", {nullptr}, "ended by signal"}};

START_TEST(a_compilers_death_is_an_error_with_the_log) {
  write_file("crash.hip", "#pragma clang __debug crash\n");
  assert_contains(REFUSED(KILN_ERROR_CRASH, .file = deaths[_i].file, .options = deaths[_i].options),
                  deaths[_i].message);
  assert_next_request_works(1000);
  reopen(nullptr);
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(a_timeout_is_an_error_and_leaves_nothing) {
  reopen(KILN_OPTIONS(.workers = 1));
  assert_contains(REFUSED(KILN_ERROR_TIMEOUT, .file = INPUT("endless.hip"),
                          .options = KILN_LIST("-O0"), .timeout_seconds = 0.5),
                  "timed out");
  assert_no_worker_or_file_left();
  assert_next_request_works(1000);
}
END_TEST

static const char *const victims[] = {"kiln-worker", "kiln-keeper"};

START_TEST(a_killed_worker_costs_only_time) {
  reopen(KILN_OPTIONS(.workers = 1));
  identify_toolchain();
  assert_next_request_works(1000);
  assert_next_request_works(1001);
  ck_assert_int_eq(kill(find_process(victims[_i]), SIGKILL), 0);
  assert_next_request_works(1002);
  ck_assert_uint_eq(stats().own_usage.faults[KILN_FAULT_WORKER_DIED], 1);
  reopen(nullptr);
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(a_compiler_that_grows_past_the_limit_is_an_error) {
  setenv("KILN_WORKER_MEMORY", "600M", 1);
  // Each macro doubles the one before.
  const char *text = "#define M0 1,\n";
  for (int i = 1; i <= 28; i++) text = format("%s#define M%d M%d M%d\n", text, i, i - 1, i - 1);
  assert_contains(REFUSED(KILN_ERROR_MEMORY,
                          .text = format("%s__device__ int all[] = {M28};\n", text),
                          .early_inline = KILN_INLINE_ALWAYS),
                  "more than its 600 MiB");
  assert_next_request_works(1000);
  reopen(nullptr);
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(faults_of_the_cache_cost_only_time) {
  static const struct {
    const char *harm;
    kiln_fault fault;
  } harms[] = {{"yes | head -c 99999 > cache/kiln.db", KILN_FAULT_DAMAGED_FILE},
               {"rm -r cache", KILN_FAULT_DELETED_FILE}};
  for (unsigned i = 0; i < 2; i++) {
    assert_next_request_works(1000);
    reopen(nullptr);
    if (i) assert_next_request_works(1000);
    RUN("sh", "-c", harms[i].harm);
    assert_next_request_works(2000 + i);
    ck_assert_uint_eq(stats().own_usage.faults[harms[i].fault], 1);
    ck_assert_uint_eq(stats().entries, 1);
  }
  assert_next_request_works(2002);
  reopen(nullptr);
  ck_assert_int_eq(
      query_cache("UPDATE blobs SET data = zeroblob(size); SELECT count(*) FROM preludes"), 1);
  assert_next_request_works(2001);
  assert_next_request_works(2002);
  ck_assert_uint_eq(stats().own_usage.misses[KILN_CAUSE_FAULT], 2);
  reopen(nullptr);
  ck_assert_uint_eq(kiln_verify(handle(), nullptr, nullptr).problems, 0);
}
END_TEST

static bool can_mount(void) {
  return RUN("unshare", "-Urm", "mount", "-t", "tmpfs", "none", ".").status == 0;
}

START_TEST(a_full_disk_under_the_cache_and_tmpdir_costs_only_time) {
  write_file("k.hip", STORE_VALUE);
  const char *script =
      "mkdir full && mount -t tmpfs -o size=20m none full && export TMPDIR=$PWD/full "
      "KILN_CACHE_DIR=full/cache &&"
      "\"$0\" compile k.hip -t gfx90a -D VALUE=1 && { cat /dev/zero > full/rest; true; } &&"
      "\"$0\" compile k.hip -t gfx90a -D VALUE=1 && \"$0\" compile k.hip -t gfx90a -D VALUE=2";
  const outcome ran = RUN("unshare", "-Urm", "sh", "-c", script, KILN_TOOL);
  ck_assert_msg(ran.status == 0, "%s", ran.err);
  assert_contains(ran.out, "cached ");
  assert_contains(ran.out, "not kept");
  assert_contains(ran.err, "the disk or the quota is full");
}
END_TEST

START_TEST(an_idle_worker_and_its_thread_end) {
  reopen(KILN_OPTIONS(.idle_seconds = 0.2));
  assert_next_request_works(1000);
  assert_no_worker_or_file_left();
  while (strcmp(RUN("ls", format("/proc/%d/task", getpid())).out, format("%d\n", getpid())) != 0)
    usleep(10000);
  assert_next_request_works(1001);
}
END_TEST

START_TEST(an_idle_worker_does_not_keep_a_program_whose_main_has_ended) {
  const pid_t child = fork();
  if (!child) {
    reopen(KILN_OPTIONS(.idle_seconds = 1e6));
    assert_next_request_works(1000);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check(); // now, since only this stack leads to Check's own memory
#endif
    pthread_exit(nullptr);
  }
  ck_assert_int_eq(wait_for_program(child, nullptr), 0);
}
END_TEST

START_TEST(a_busy_worker_ends_with_a_killed_application) {
  const pid_t application = start_program(
      KILN_LIST(KILN_TOOL, "compile", INPUT("endless.hip"), "-t", "gfx90a"), -1, -1, -1);
  wait_for_worker();
  sleep(1);
  kill(application, SIGKILL);
  ck_assert_int_eq(wait_for_program(application, nullptr), 128 + SIGKILL);
  assert_no_worker_or_file_left();
}
END_TEST

static volatile sig_atomic_t signals_seen;

static void count_signal(int number) {
  (void)number;
  signals_seen++;
}

START_TEST(the_application_sees_no_child_and_no_signal) {
  signal(SIGCHLD, count_signal);
  signal(SIGPIPE, count_signal);
  assert_next_request_works(1000);
  ck_assert(waitpid(-1, nullptr, WNOHANG | __WALL) == -1 && errno == ECHILD);
  REFUSED(KILN_ERROR_CRASH, .file = INPUT("fatal.hip"));

  // A signal that this thread blocks stays pending only if kiln's threads block it too.
  sigset_t user_signal;
  sigemptyset(&user_signal);
  sigaddset(&user_signal, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &user_signal, nullptr);
  kill(getpid(), SIGUSR1);
  reopen(nullptr);
  ck_assert_int_eq(sigwaitinfo(&user_signal, nullptr), SIGUSR1);
  ck_assert_int_eq(signals_seen, 0);

  signal(SIGCHLD, SIG_IGN);
  assert_contains(REFUSED(KILN_ERROR_CRASH, .file = INPUT("fatal.hip")), "ended by signal");
}
END_TEST

START_TEST(a_worker_holds_none_of_the_applications_descriptors_or_variables) {
  int ends[2];
  char byte = 0;
  ck_assert_int_eq(pipe(ends), 0);
  setenv("LD_PRELOAD", "/nowhere.so", 1);
  assert_next_request_works(1000);
  close(ends[1]);
  ck_assert_int_eq(read(ends[0], &byte, 1), 0);
  size_t size = 0;
  const char *variables = read_file(format("/proc/%d/environ", find_process("kiln-worker")), &size);
  ck_assert_ptr_null(memmem(variables, size, "LD_PRELOAD", 10));
  const char *loaded = read_file("/proc/self/maps", nullptr);
  assert_lacks(loaded, "libamd_comgr");
  assert_lacks(loaded, "libLLVM");
}
END_TEST

START_TEST(closed_standard_descriptors_do_no_harm) {
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  assert_next_request_works(1000);
}
END_TEST

START_TEST(an_exit_without_closing_leaves_the_cache_in_one_file) {
  const pid_t child = check_fork();
  if (!child) {
    assert_next_request_works(1000);
    exit(0);
  }
  ck_assert_int_eq(wait_for_program(child, nullptr), 0);
  assert_lacks(RUN("ls", "cache").out, "-wal");
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), 1);
}
END_TEST

// Valgrind ends a program that asks for a kind of clone that it does not know.
START_TEST(a_miss_works_under_valgrind) {
  write_file("k.s", "s_endpgm\n");
  const outcome run =
      RUN("valgrind", "-q", "--error-exitcode=9", KILN_TOOL, "compile", "k.s", "-t", "gfx90a");
  ck_assert_str_eq(run.err, "");
  ck_assert_int_eq(run.status, 0);
  assert_contains(run.out, "compiled");
}
END_TEST

void tests(TCase *all) {
  if (!strstr(KILN_SANITIZE_FLAG, "address") && RUN("sh", "-c", "command -v valgrind").status == 0)
    ADD(a_miss_works_under_valgrind);
  else
    fputs(
        "a_miss_works_under_valgrind: skipped: it needs valgrind, and a build without sanitizers\n",
        stderr);
  ADD(an_exit_without_closing_leaves_the_cache_in_one_file);
  ADD_FOR_EACH(a_compilers_death_is_an_error_with_the_log, deaths);
  ADD(a_timeout_is_an_error_and_leaves_nothing);
  ADD_FOR_EACH(a_killed_worker_costs_only_time, victims);
  ADD(a_compiler_that_grows_past_the_limit_is_an_error);
  ADD(faults_of_the_cache_cost_only_time);
  if (can_mount())
    ADD(a_full_disk_under_the_cache_and_tmpdir_costs_only_time);
  else
    fputs("a_full_disk_under_the_cache_and_tmpdir_costs_only_time: skipped: it cannot mount\n",
          stderr);
  ADD(an_idle_worker_and_its_thread_end);
  ADD(an_idle_worker_does_not_keep_a_program_whose_main_has_ended);
  ADD(a_busy_worker_ends_with_a_killed_application);
  ADD(the_application_sees_no_child_and_no_signal);
  ADD(a_worker_holds_none_of_the_applications_descriptors_or_variables);
  ADD(closed_standard_descriptors_do_no_harm);
}
