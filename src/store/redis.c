#include "store/redis.h"

#include "base/clock.h"
#include "base/descriptors.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_WORDS = 8 };
constexpr double FIRST_PAUSE_SECONDS = 10;
constexpr double LONGEST_PAUSE_SECONDS = 300;
// A transfer that is slower than this would rarely beat a compile.
enum { LARGEST_REPLY = 1 << 30, LONGEST_LIST = 1024 };
constexpr double BYTES_PER_SECOND = 4 << 20;
static const double timeout_seconds = 0.5;

// hiredis's own timeouts are for each read, which a server that drips bytes would never meet.
typedef struct exchange {
  redis *server;
  double deadline;
  bool refused, timed_out;
  kiln_error **error;
} exchange;

static bool give_up(exchange *state, const char *cause) {
  return FAIL(state->error, KILN_ERROR_SYSTEM, "the remote %s: %s", state->server->address.shown,
              cause);
}

// It looks once even if the time is up, since it may be this process that was slow.
static bool await(exchange *state, short event) {
  struct pollfd watched = {.fd = state->server->context->fd, .events = event};
  do {
    const double left = state->deadline - clock_now();
    if (poll(&watched, 1, left > 0 ? (int)(1e3 * left) + 1 : 0) > 0) return true;
  } while (clock_now() < state->deadline);
  state->timed_out = true;
  return give_up(state, "no answer in time");
}

static bool send_words(exchange *state, const bytes *words) {
  redisContext *context = state->server->context;
  const char *texts[MOST_WORDS];
  size_t sizes[MOST_WORDS];
  int count = 0;
  for (; words[count].data; count++) {
    texts[count] = words[count].data;
    sizes[count] = words[count].size;
    state->deadline += (double)sizes[count] / BYTES_PER_SECOND;
  }
  if (redisAppendCommandArgv(context, count, texts, sizes) != REDIS_OK)
    return give_up(state, context->errstr);
  for (int done = 0; !done;)
    if (!await(state, POLLOUT) || redisBufferWrite(context, &done) != REDIS_OK)
      return give_up(state, context->errstr);
  return true;
}

static redisReply *receive(exchange *state) {
  redisContext *context = state->server->context;
  void *reply = nullptr;
  for (size_t received = 0; !reply;) {
    if (!await(state, POLLIN)) return nullptr;
    const size_t before = context->reader->len;
    const bool read = redisBufferRead(context) == REDIS_OK;
    const size_t more = read ? context->reader->len - before : 0;
    state->deadline += (double)more / BYTES_PER_SECOND;
    // kiln asks for nothing nested, and some versions of hiredis free a reply by recursion.
    if (!read || (received += more) > LARGEST_REPLY ||
        redisGetReplyFromReader(context, &reply) != REDIS_OK || context->reader->ridx > 1) {
      give_up(state, context->err == REDIS_ERR_PROTOCOL ? "it does not speak Redis's protocol"
                     : context->err                     ? context->errstr
                                                        : "its answer is too large");
      return nullptr;
    }
  }
  return reply;
}

// A server's complaint can quote the command, so that about a password is not passed on.
static const char *cause_of_failed_login(const char *complaint) {
  return text_starts(complaint, "ERR max number of clients") ? "it has too many clients"
         : text_starts(complaint, "DENIED")                  ? "it is in protected mode"
         : text_starts(complaint, "ERR AUTH <password> called without")
             ? "it has no password, but the address gives one"
             : "it refuses the user name or the password";
}

static redisReply *ask(exchange *state, const bytes *words) {
  redisReply *reply = send_words(state, words) ? receive(state) : nullptr;
  if (!reply || reply->type != REDIS_REPLY_ERROR) return reply;
  char complaint[128];
  snprintf(complaint, sizeof complaint, "%s", reply->str);
  for (char *c = complaint; *c; c++)
    if (*c < ' ' || *c > '~') *c = '?';
  state->refused = true;
  give_up(state, text_equal(words->data, "AUTH") ? cause_of_failed_login(complaint) : complaint);
  freeReplyObject(reply);
  return nullptr;
}

void redis_disconnect(redis *self) {
  if (self->context && !descriptors_are_lost()) redisFree(self->context);
  self->context = nullptr;
}

static bool connect_now(exchange *state) {
  redis *self = state->server;
  const redis_address *address = &self->address;
  self->context = redisConnectNonBlock(address->host, address->port);
  if (!self->context || self->context->err)
    return give_up(state, self->context ? self->context->errstr : "out of memory");
#if HIREDIS_MAJOR >= 1
  // It reserves room for a list as soon as its length is announced.
  self->context->reader->maxelements = LONGEST_LIST;
#endif
  // hiredis sets this itself only for a connection that blocks.
  setsockopt(self->context->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  self->context->fd = descriptor_above(self->context->fd, STDERR_FILENO);
  fcntl(self->context->fd, F_SETFD, FD_CLOEXEC);
  // Looking up its name is not counted.
  state->deadline = clock_now() + timeout_seconds;
  if (address->password)
    freeReplyObject(ask(state, address->user ? REDIS_WORDS(word("AUTH"), word(address->user),
                                                           word(address->password))
                                             : REDIS_WORDS(word("AUTH"), word(address->password))));
  if (*address->database && !*state->error)
    freeReplyObject(ask(state, REDIS_WORDS(word("SELECT"), word(address->database))));
  state->refused = false;
  return !*state->error;
}

static redisReply *try_locked(exchange *state, const bytes *words) {
  redis *self = state->server;
  const bool was_open = self->context != nullptr;
  state->deadline = clock_now() + timeout_seconds;
  redisReply *reply = was_open || connect_now(state) ? ask(state, words) : nullptr;
  if (reply || state->refused) return reply;
  redis_disconnect(self);
  if (!was_open || state->timed_out) return nullptr;
  // Servers close connections that are idle.
  kiln_error_clear(state->error);
  return try_locked(state, words);
}

redisReply *redis_try(redis *self, const bytes *words, kiln_error **error) {
  pthread_mutex_lock(&self->lock);
  redisReply *reply = try_locked(&(exchange){self, .error = error}, words);
  pthread_mutex_unlock(&self->lock);
  return reply;
}

bool redis_is_paused(const redis *self, redis_use purpose) {
  return clock_now() < self->paused_until[purpose];
}

static void pause_after_failure(redis *self, bool reads_too) {
  self->pause = self->pause > 0 ? MIN(2 * self->pause, LONGEST_PAUSE_SECONDS) : FIRST_PAUSE_SECONDS;
  self->paused_until[REDIS_WRITES] = clock_now() + self->pause;
  self->refuses_writes = !reads_too;
  if (reads_too) self->paused_until[REDIS_READS] = self->paused_until[REDIS_WRITES];
}

redisReply *redis_call(redis *self, redis_use purpose, const bytes *words) {
  kiln_error *error = nullptr;
  exchange state = {self, .error = &error};
  pthread_mutex_lock(&self->lock);
  redisReply *reply = redis_is_paused(self, purpose) ? nullptr : try_locked(&state, words);
  if (error) pause_after_failure(self, !state.refused || purpose == REDIS_READS);
  if (reply && (purpose == REDIS_WRITES || !self->refuses_writes)) self->pause = 0;
  pthread_mutex_unlock(&self->lock);
  if (error) usage_fault(self->usage, KILN_FAULT_REMOTE, kiln_error_text(error));
  kiln_error_clear(&error);
  return reply;
}
