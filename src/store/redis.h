// One connection to a Redis or Valkey server. Use it only on threads that block SIGPIPE, as the
// pool's do.
#pragma once

#include "store/redis_address.h"
#include "store/usage.h"

#include <hiredis/hiredis.h>

typedef enum redis_use { REDIS_READS, REDIS_WRITES } redis_use;

typedef struct redis {
  pthread_mutex_t lock;
  redis_address address;
  usage_log *usage;
  redisContext *context;
  _Atomic double paused_until[2]; // by use, on clock_now
  double pause;
  bool refuses_writes; // that was the last failure, so a read proves no recovery
} redis;

// A command's words, as bytes.
#define REDIS_WORDS(...) ((const bytes[]){__VA_ARGS__, {}})
static inline bytes word(const char *text) { return (bytes){text, strlen(text)}; }

// These two return a reply for freeReplyObject, or NULL; an error from the server is a failure.
redisReply *redis_try(redis *self, const bytes *words, kiln_error **error);
// A failure is logged and counted, and for a while after it such calls fail at once. If the server
// only refused a write, reads go on.
redisReply *redis_call(redis *self, redis_use purpose, const bytes *words);
bool redis_is_paused(const redis *self, redis_use purpose);
// Call with the lock held, or when no other thread can.
void redis_disconnect(redis *self);
