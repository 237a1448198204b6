// Takes turns with the other threads and processes that use the cache on this machine: one compile
// for each key, and one compiler for each CPU. If the lock file cannot be used, nothing waits.
#pragma once

#include "base/digest.h"
#include "compile/resources.h"

#include <stdatomic.h>

// One thread uses it at a time.
typedef struct turn {
  int fd; // 0 while it is closed
  cpu_numbers cpus;
  unsigned workers; // that the handle may run, which can be more
  int64_t queue;
  double cpu_since; // 0 while it has none
} turn;

// Does nothing if it is open. `path` may be NULL.
void turn_open(turn *self, const char *path, cpu_numbers cpus, unsigned workers);
// Gives up the keys; and unless `keep_cpu`, the CPU too, and closes.
void turn_end(turn *self, bool keep_cpu);
// In a forked child: closes a turn that is the parent's.
void turn_disown(turn *self);

// Waits while another has the key, and asks `settled` after each wait and once the key is held.
// Returns true as soon as that does.
bool turn_take_key(turn *self, const digest *key, bool (*settled)(void *user), void *user,
                   const atomic_bool *cancelled);
// Returns false if another has it.
bool turn_try_key(turn *self, const digest *key);
// Returns whether it had to wait. An `urgent` one goes ahead of those that are waiting.
bool turn_take_cpu(turn *self, bool urgent, const atomic_bool *cancelled);
void turn_leave_cpu(turn *self);
// Whether it has a CPU, and another is waiting for one.
bool turn_is_wanted(const turn *self);
