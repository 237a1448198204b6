// Renewing and releasing check the holder first, but not atomically: that would need scripting,
// which servers may forbid, and a race costs no more than one more compile.
#include "store/lease.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#define TERM "4000"
enum { TERM_MS = 4000, RENEW_SECONDS = 1, SHORTEST_PAUSE_US = 5000, LONGEST_PAUSE_US = 200000 };

void lease_init(lease *self, redis *server, const digest *job_key) {
  const digest_name digits = digest_to_name(job_key);
  uint64_t chance = 0;
  if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0) chance = (uint64_t)getpid();
  *self = (lease){server};
  snprintf(self->name, sizeof self->name, "kiln:1:lease:%s", digits.text);
  snprintf(self->token, sizeof self->token, "%" PRIx64 "-%" PRId64, chance, clock_date());
}

static void if_still_ours(const lease *self, const bytes *command) {
  redisReply *holder =
      redis_call(self->server, REDIS_WRITES, REDIS_WORDS(word("GET"), word(self->name)));
  if (holder && holder->type == REDIS_REPLY_STRING && text_equal(holder->str, self->token))
    freeReplyObject(redis_call(self->server, REDIS_WRITES, command));
  freeReplyObject(holder);
}

static void *renew(void *user) {
  lease *self = user;
  for (;;) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += RENEW_SECONDS;
    if (sem_timedwait(&self->ended, &until) == 0) return nullptr;
    if_still_ours(self, REDIS_WORDS(word("PEXPIRE"), word(self->name), word(TERM)));
  }
}

bool lease_take(lease *self) {
  redisReply *reply = redis_call(self->server, REDIS_WRITES,
                                 REDIS_WORDS(word("SET"), word(self->name), word(self->token),
                                             word("NX"), word("PX"), word(TERM)));
  const bool anothers = reply && reply->type == REDIS_REPLY_NIL;
  self->held = reply && !anothers && sem_init(&self->ended, 0, 0) == 0 &&
               pthread_create(&self->renewer, nullptr, renew, self) == 0;
  freeReplyObject(reply);
  return !anothers;
}

// One that would never lapse is no lease of kiln's.
static bool is_running(const lease *self) {
  redisReply *left =
      redis_call(self->server, REDIS_READS, REDIS_WORDS(word("PTTL"), word(self->name)));
  const bool running =
      left && left->type == REDIS_REPLY_INTEGER && left->integer >= 0 && left->integer <= TERM_MS;
  freeReplyObject(left);
  return running;
}

void lease_await(lease *self, double seconds, const atomic_bool *cancelled) {
  const double end = clock_now() + seconds;
  for (unsigned pause = SHORTEST_PAUSE_US; !*cancelled && clock_now() < end && is_running(self);
       pause = MIN(pause + pause / 4, LONGEST_PAUSE_US))
    usleep(pause);
}

void lease_end(lease *self) {
  if (!self->held) return;
  self->held = false;
  sem_post(&self->ended);
  pthread_join(self->renewer, nullptr);
  sem_destroy(&self->ended);
  if_still_ours(self, REDIS_WORDS(word("DEL"), word(self->name)));
}
