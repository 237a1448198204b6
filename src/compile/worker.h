// The library's end of one kiln-worker process. One thread uses it at a time.
#pragma once

#include "base/channel.h"
#include "compile/discovery.h"
#include "model/protocol.h"

#include <sys/types.h>

typedef struct worker {
  bool running;
  platform platform;
  arena memory;
  channel link;
  double time_limit; // that the link's deadline came from
  int output;        // holds what it printed, for when it dies
  pid_t pid;
  const char *folder;
  bool had_room;
  toolchain tools;
  strings environment;
  strings llvm_options; // that it has been given, which LLVM may not forget
  unsigned jobs;
} worker;

// Whether a running worker would compile the job exactly as a new one would. `next` may be NULL.
bool worker_suits(const worker *self, platform kind, const job *next);
bool worker_has_died(const worker *self);
// Whether the disk that its folder is on has filled up. A new worker would look for another.
bool worker_has_lost_room(const worker *self);
// `memory_limit` is 0 for the default.
bool worker_start(worker *self, const char *program, const toolchain_site *site,
                  strings environment, uint64_t memory_limit, const atomic_bool *cancelled,
                  kiln_error **error);
// Ends it at once and removes its folder. Does nothing if it is not running.
void worker_stop(worker *self);
// In a forked child: lets go of a worker that is the parent's.
void worker_disown(worker *self);

// Starts the clock for the exchanges that follow.
void worker_set_limits(worker *self, double seconds, const atomic_bool *cancelled);
// Sends a message and returns the answer in `memory`. A FAILED answer is an error. So are death, a
// timeout and cancellation, after which the worker is stopped.
bool worker_exchange(worker *self, message_kind *kind, bytes *body, arena *memory,
                     kiln_error **error);
// Notes a job that it is about to be given.
void worker_take_job(worker *self, const job *next);
