// The right to compile a key for the whole fleet. It lapses soon unless its holder renews it.
#pragma once

#include "store/redis.h"

#include <semaphore.h>

typedef struct lease {
  redis *server;
  char name[64], token[64];
  bool held;
  pthread_t renewer;
  sem_t ended;
} lease;

void lease_init(lease *self, redis *server, const digest *job_key);
// Returns false if another has it. If the server cannot tell, the caller goes ahead without.
bool lease_take(lease *self);
// Returns once nobody has it, or the time is up.
void lease_await(lease *self, double seconds, const atomic_bool *cancelled);
// Does nothing if it is zeroed or not held.
void lease_end(lease *self);
