#include "base/channel.h"

#include "base/clock.h"
#include "base/descriptors.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

// How soon a deadline or a cancellation is noticed.
enum { POLL_MS = 25 };

typedef struct message_head {
  uint64_t kind, size;
} message_head;

static channel_status wait_until_ready(const channel *link, short event) {
  struct pollfd watched = {.fd = link->socket, .events = event};
  while (poll(&watched, 1, link->deadline > 0 || link->cancelled ? POLL_MS : -1) <= 0) {
    if (link->cancelled && *link->cancelled) return CHANNEL_CANCELLED;
    if (link->deadline > 0 && clock_now() > link->deadline) return CHANNEL_TIMED_OUT;
  }
  return CHANNEL_OK;
}

static channel_status transfer(const channel *link, short direction, char *data, size_t size) {
  while (size) {
    if (descriptors_are_lost()) return CHANNEL_CLOSED;
    const ssize_t moved = direction == POLLIN
                              ? recv(link->socket, data, size, MSG_DONTWAIT)
                              : send(link->socket, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (moved > 0) {
      data += moved;
      size -= (size_t)moved;
      continue;
    }
    if (moved == 0 || (errno != EAGAIN && errno != EINTR)) return CHANNEL_CLOSED;
    const channel_status status = wait_until_ready(link, direction);
    if (status != CHANNEL_OK) return status;
  }
  return CHANNEL_OK;
}

channel_status channel_send(const channel *link, unsigned kind, bytes body) {
  message_head head = {kind, body.size};
  const channel_status status = transfer(link, POLLOUT, (char *)&head, sizeof head);
  return status == CHANNEL_OK ? transfer(link, POLLOUT, (char *)body.data, body.size) : status;
}

channel_status channel_receive(const channel *link, arena *memory, unsigned *kind, bytes *body) {
  message_head head = {};
  const channel_status status = transfer(link, POLLIN, (char *)&head, sizeof head);
  if (status != CHANNEL_OK) return status;
  char *data = arena_alloc(memory, head.size);
  if (!data) return CHANNEL_NO_MEMORY;
  *kind = (unsigned)head.kind;
  *body = (bytes){data, head.size};
  return transfer(link, POLLIN, data, head.size);
}
