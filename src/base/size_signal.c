#include "base/size_signal.h"

#include <signal.h>

static sigset_t only_size_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGXFSZ);
  return set;
}

bool size_signal_hold(void) {
  const sigset_t set = only_size_signal();
  sigset_t before;
  return pthread_sigmask(SIG_BLOCK, &set, &before) == 0 && !sigismember(&before, SIGXFSZ);
}

void size_signal_release(bool held) {
  if (!held) return;
  const sigset_t set = only_size_signal();
  sigtimedwait(&set, nullptr, &(struct timespec){});
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}
