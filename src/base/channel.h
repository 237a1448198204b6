// Messages over a stream socket: a kind, a size and that many bytes.
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>

typedef struct channel {
  int socket;
  double deadline;              // on clock_now; 0 for none
  const atomic_bool *cancelled; // may be NULL
} channel;

typedef enum channel_status {
  CHANNEL_OK,
  CHANNEL_CLOSED,
  CHANNEL_TIMED_OUT,
  CHANNEL_CANCELLED,
  CHANNEL_NO_MEMORY
} channel_status;

// Never raises SIGPIPE.
channel_status channel_send(const channel *link, unsigned kind, bytes body);
// The body is put in `memory`.
channel_status channel_receive(const channel *link, arena *memory, unsigned *kind, bytes *body);
