// Runs a search in a child process, and again in a new one after a variant has crashed, hung or
// broken the device. Results are stored as they come, so each child goes on where the last one
// ended.
#pragma once

#include "cli.h"

#include <stdatomic.h>

enum { VARIANT_SIZE = 1 << 16 };

// Shared by both processes.
typedef struct supervised {
  size_t searches_begun, searches_ended;
  double search_began;          // on seconds_now
  _Atomic double running_since; // 0 unless a variant is using the device
  char running[VARIANT_SIZE];
  bool wants_new_process;
  char culprit[VARIANT_SIZE], culprit_reason[128]; // for the search that had not ended
} supervised;

// Returns the exit status of the last child, in which `work` returns it.
int supervise(command *call, double hang_seconds, int (*work)(void *user, supervised *shared),
              void *user);
