// Starts a program that the application cannot notice: it is not the application's child, sends it
// no SIGCHLD, and has none of its descriptors, signal settings or environment.
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct spawn_plan {
  const char *const *arguments, *const *environment;
  const char *folder;
  int output; // becomes standard output and standard error
  int socket; // becomes WORKER_SOCKET
} spawn_plan;

// Both descriptors must be above WORKER_SOCKET.
bool spawn_detached(const spawn_plan *plan, pid_t *started, kiln_error **error);
