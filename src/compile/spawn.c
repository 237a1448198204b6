#include "compile/spawn.h"

#include "model/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 256 << 10 };

// glibc's other name for clone. In an application built with ThreadSanitizer, the usual one is
// taken for a fork.
int clone_directly(int (*run)(void *), void *stack, int flags, void *user, ...) __asm__("__clone");

typedef struct launch {
  alignas(max_align_t) char stack[STACK_SIZE];
  const spawn_plan *plan;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  pid_t started;
  int cause;
} launch;

// Runs in a go-between that shares our memory and exits at once, which orphans the program.
[[gnu::no_sanitize("address", "thread")]] static int go_between(void *user) {
  launch *state = user;
  char *const *arguments = (char *const *)state->plan->arguments;
  state->cause = posix_spawn(&state->started, arguments[0], &state->actions, &state->attributes,
                             arguments, (char *const *)state->plan->environment);
  return 0;
}

static bool describe(launch *state) {
  const spawn_plan *plan = state->plan;
  posix_spawn_file_actions_t *actions = &state->actions;
  sigset_t all, none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_setsigdefault(&state->attributes, &all);
  posix_spawnattr_setsigmask(&state->attributes, &none);
  // In a group of its own, it does not get the terminal's Ctrl-C, which the application may
  // survive.
  posix_spawnattr_setflags(&state->attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  return !posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
         !posix_spawn_file_actions_adddup2(actions, plan->output, STDOUT_FILENO) &&
         !posix_spawn_file_actions_adddup2(actions, plan->output, STDERR_FILENO) &&
         !posix_spawn_file_actions_adddup2(actions, plan->socket, WORKER_SOCKET) &&
         !posix_spawn_file_actions_addclosefrom_np(actions, WORKER_SOCKET + 1) &&
         !posix_spawn_file_actions_addchdir_np(actions, plan->folder);
}

// A child cloned with no exit signal is invisible to wait() and to SIGCHLD handlers. exec would
// make it an ordinary child again, hence the go-between. The pool's threads block all signals, so
// none of the application's handlers can run in it.
static void run_go_between(launch *state) {
  const pid_t child =
      clone_directly(go_between, state->stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, state);
  if (child < 0)
    state->cause = errno;
  else
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, (int)__WCLONE));
}

bool spawn_detached(const spawn_plan *plan, pid_t *started, kiln_error **error) {
  // Valgrind makes a fork of the go-between, whose answer then needs a shared mapping.
  launch *state =
      mmap(nullptr, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (state == MAP_FAILED) return FAIL_NO_MEMORY(error);
  state->plan = plan;
  state->cause = ENOMEM;
  posix_spawn_file_actions_init(&state->actions);
  posix_spawnattr_init(&state->attributes);
  if (describe(state)) run_go_between(state);
  posix_spawnattr_destroy(&state->attributes);
  posix_spawn_file_actions_destroy(&state->actions);
  *started = state->started;
  if (state->cause)
    error_set(error, KILN_ERROR_SYSTEM, "cannot start %s: %s", plan->arguments[0],
              strerror(state->cause));
  munmap(state, sizeof *state);
  return !*error;
}
