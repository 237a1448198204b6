#include "worker/keeper.h"

#include "base/channel.h"
#include "base/clock.h"
#include "model/protocol.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEASURE_MS = 40 };

static void report_end(int status) {
  if (WIFSIGNALED(status))
    fprintf(stderr, "the compiler was ended by signal %d (%s)\n", WTERMSIG(status),
            strsignal(WTERMSIG(status)));
  else
    fprintf(stderr, "the compiler exited with status %d\n", WEXITSTATUS(status));
}

static uint64_t resident_bytes(pid_t process) {
  arena memory = {};
  const char *second =
      strchr(file_text_or_empty(&memory, arena_format(&memory, "/proc/%d/statm", process)), ' ');
  const uint64_t pages = second ? strtoull(second, nullptr, 10) : 0;
  arena_free(&memory);
  return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void report_too_large(uint64_t limit) {
  kiln_error *error = nullptr;
  buffer body = {};
  error_set(&error, KILN_ERROR_MEMORY,
            "the compiler took more than its %" PRIu64 " MiB of memory; " MEMORY_LIMIT_VARIABLE
            " sets that limit",
            limit >> 20);
  failure_write(&body, error);
  channel_send(&(channel){WORKER_SOCKET, clock_now() + 1}, MESSAGE_FAILED, buffer_bytes(&body));
  buffer_free(&body);
  kiln_error_clear(&error);
}

// A limit on address space would count mapped libraries, and end in a crash that names no cause.
static void keep(pid_t child, int child_alive) {
  const char *given = environment_value(MEMORY_LIMIT_VARIABLE);
  const uint64_t limit = given ? strtoull(given, nullptr, 10) : UINT64_MAX;
  struct pollfd watched[] = {{.fd = WORKER_SOCKET, .events = POLLRDHUP}, {.fd = child_alive}};
  bool too_large = false;
  while (!too_large && poll(watched, COUNT_OF(watched), MEASURE_MS) <= 0)
    too_large = resident_bytes(child) > limit;
  int status = 0;
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  if (too_large)
    report_too_large(limit);
  else if (!watched[0].revents)
    report_end(status);
}

void keeper_fork(void) {
  char folder[PATH_MAX];
  int alive[2];
  // A batch system signals every process of a job. The keeper outlasts that, to clean up.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  prctl(PR_SET_NAME, "kiln-keeper");
  const pid_t keeper = getpid();
  const pid_t child = getcwd(folder, sizeof folder) && pipe2(alive, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    perror("kiln-worker");
    _exit(1);
  }
  if (!child) prctl(PR_SET_NAME, "kiln-worker");
  if (child) {
    close(alive[1]);
    keep(child, alive[0]);
    if (text_starts(path_name(folder), WORKER_FOLDER_PREFIX)) folder_remove(folder);
    _exit(0);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != keeper) _exit(1);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  // A core file would be slow to write and be removed with the folder.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // If the machine runs out of memory, this process is to go before the application.
  kiln_error *error = nullptr;
  file_write("/proc/self/oom_score_adj", (bytes){"1000", 4}, &error);
  kiln_error_clear(&error);
}
