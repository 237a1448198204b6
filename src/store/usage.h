// Counts of hits, misses and faults, and which entries were used when. A hit only notes these in
// memory. Now and then they go to a small file, which costs far less than a transaction and works
// when the database does not.
#pragma once

#include "base/lane.h"
#include "base/log.h"
#include "model/entry.h"

#include <pthread.h>

// The values are stored.
typedef enum counter {
  COUNTER_MEMORY_HITS,
  COUNTER_DISK_HITS,
  COUNTER_SAVED_MICROSECONDS,
  COUNTER_EVICTIONS,
  COUNTER_PACK_HITS,
  COUNTER_REMOTE_HITS,
  COUNTER_MISSES = 16, // plus a kiln_cause
  COUNTER_FAULTS = 32, // plus a kiln_fault
  COUNTER_COUNT = 48
} counter;

typedef struct tally {
  uint64_t of[COUNTER_COUNT];
} tally;

// A row of the table `uses`.
typedef struct use {
  int64_t id, time;
} use;

typedef VECTOR(use) uses;

typedef struct usage_log {
  const char *path; // or NULL
  const logger *log;
  atomic_uint period; // an entry in memory is noted once in each
  atomic_uint faults_logged;
  _Atomic double due; // on clock_now
  pthread_mutex_t lock;
  buffer pending; // uses
  size_t distinct;
  tally written;
  _Atomic uint64_t lanes[LANE_COUNT][COUNTER_COUNT];
} usage_log;

// `self` must be zeroed.
void usage_init(usage_log *self, const char *path, const logger *log);
void usage_count(usage_log *self, unsigned which, uint64_t amount);
// Counts it, and logs the first of its kind.
void usage_fault(usage_log *self, kiln_fault fault, const char *message);
void usage_note(usage_log *self, int64_t id);
void usage_hit(usage_log *self, entry *found, kiln_origin origin);

void usage_write(usage_log *self);
// `now` is from clock_now.
void usage_write_if_due(usage_log *self, double now);
// For a process that may be exiting from a signal handler.
void usage_write_if_free(usage_log *self);
bool usage_has_uses(usage_log *self);
// Empties the file of uses, for the database to keep.
uses usage_take(usage_log *self, arena *memory);
// What the handle has not yet written is the parent's to write.
void usage_forget(usage_log *self);

tally usage_own(usage_log *self);
tally usage_of_all(usage_log *self);
