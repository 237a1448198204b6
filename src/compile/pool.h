// A queue of work, and the threads and workers that serve it. Both start when work needs them,
// and end when it has not for a while.
#pragma once

#include "compile/turn.h"
#include "compile/worker.h"

#include <pthread.h>

typedef enum work_state { WORK_DONE, WORK_QUEUED, WORK_RUNNING } work_state;

typedef struct work {
  // Runs on one of the pool's threads, with a worker that it may have to start.
  void (*run)(struct work *self, worker *assigned);
  // If set, nobody waits for the work, it goes ahead of the queue, and the pool calls this after.
  void (*dispose)(struct work *self);
  // Work with the same key runs one at a time, so that the later can use the earlier's result.
  digest key;
  atomic_bool cancelled;
  turn *turn;       // while it runs; the pool ends it after
  work_state state; // guarded by the pool's lock
  struct work *prev, *next;
} work;

typedef struct pool {
  pthread_mutex_t lock;
  pthread_cond_t work_arrived, work_ended, thread_ended;
  unsigned size; // 0 until it is needed
  double idle_seconds;
  const char *lock_file;
  arena memory;
  cpu_numbers cpus;
  struct seat *seats;
  unsigned seat_count, thread_count, idle_threads;
  pthread_t last_ended; // and not yet joined
  bool has_last_ended;
  work *queue;
  size_t queued;
  uint64_t ended;
  bool closing;
} pool;

// `lock_file` may be NULL.
void pool_init(pool *self, unsigned size, double idle_seconds, const char *lock_file);
// Finishes the work that nobody waits for and cancels the rest, then ends the threads and workers.
void pool_free(pool *self);
unsigned pool_size(pool *self);

bool pool_submit(pool *self, work *item, kiln_error **error);
bool pool_is_done(pool *self, const work *item);
void pool_wait(pool *self, const work *item);
// Returns once the work has been dropped from the queue or has ended.
void pool_cancel(pool *self, work *item);
// Waits until more work has ended than `*seen` counts, or the time is up, and updates `*seen`.
void pool_wait_for_any(pool *self, uint64_t *seen, double seconds);

void pool_before_fork(pool *self);
// The child starts with no threads and no workers. The parent's work reads as done there.
void pool_after_fork(pool *self, bool in_child);
