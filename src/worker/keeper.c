#include "worker/keeper.h"

#include "model/protocol.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void report_end(int status) {
  if (WIFSIGNALED(status))
    fprintf(stderr, "the compiler was ended by signal %d (%s)\n", WTERMSIG(status),
            strsignal(WTERMSIG(status)));
  else
    fprintf(stderr, "the compiler exited with status %d\n", WEXITSTATUS(status));
}

static void keep(pid_t child, int child_alive) {
  struct pollfd watched[] = {{.fd = WORKER_SOCKET, .events = POLLRDHUP}, {.fd = child_alive}};
  while (poll(watched, COUNT_OF(watched), -1) <= 0) continue;
  int status = 0;
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  if (!watched[0].revents) report_end(status);
}

void keeper_fork(void) {
  char folder[PATH_MAX];
  int alive[2];
  // A batch system signals every process of a job. The keeper outlasts that, to clean up.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t keeper = getpid();
  const pid_t child = getcwd(folder, sizeof folder) && pipe2(alive, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    perror("kiln-worker");
    _exit(1);
  }
  prctl(PR_SET_NAME, child ? "kiln-keeper" : "kiln-worker");
  if (child) {
    close(alive[1]);
    keep(child, alive[0]);
    if (text_starts(path_name(folder), WORKER_FOLDER_PREFIX)) folder_remove(folder);
    _exit(0);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != keeper) _exit(1);
  sigprocmask(SIG_SETMASK, &before, NULL);
  // A core file would be slow to write and be removed with the folder.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
