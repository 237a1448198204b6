#include "supervisor.h"

#include "progress_bar.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_MICROSECONDS = 10000 };

// Returns its status, and sets the reason if a variant was running when it ended.
static int await_child(pid_t child, double hang_seconds, supervised *shared) {
  int status = 0;
  bool hung = false;
  // The workers of a child that died are this process's to reap.
  for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;
       usleep(LOOK_MICROSECONDS)) {
    const double since = shared->running_since;
    if (hung || !(since > 0) || seconds_now() - since < hang_seconds) continue;
    hung = true;
    kill(child, SIGKILL);
  }
  if (hung)
    snprintf(shared->culprit_reason, sizeof shared->culprit_reason, "a launch did not end in %g s",
             hang_seconds);
  else if (shared->running_since > 0)
    snprintf(shared->culprit_reason, sizeof shared->culprit_reason, "it ended the process: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
  const int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // Somebody else has asked for it to end.
  if (!hung && (cause == SIGINT || cause == SIGTERM || cause == SIGHUP || cause == SIGKILL))
    shared->running_since = 0;
  return status;
}

int supervise(command *call, double hang_seconds, int (*work)(void *user, supervised *shared),
              void *user) {
  supervised *shared =
      mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  signal(SIGCHLD, SIG_DFL);
  for (pid_t child; shared != MAP_FAILED && (child = fork()) >= 0;) {
    if (!child) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      return work(user, shared);
    }
    const int status = await_child(child, hang_seconds, shared);
    if (shared->running_since > 0)
      memcpy(shared->culprit, shared->running, sizeof shared->culprit);
    else if (!shared->wants_new_process)
      return WIFEXITED(status)
                 ? WEXITSTATUS(status)
                 : fail(call, EXIT_FAILED, "the search was ended: %s", strsignal(WTERMSIG(status)));
    shared->running_since = 0;
    shared->wants_new_process = false;
  }
  return fail(call, EXIT_FAILED, "cannot start a process: %s", strerror(errno));
}
