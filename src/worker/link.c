#include "worker/link.h"

#include "base/channel.h"

#include <stdio.h>
#include <unistd.h>

static const channel to_library = {.socket = WORKER_SOCKET};

static void check(channel_status status) {
  if (status == CHANNEL_NO_MEMORY) fputs("kiln-worker: out of memory\n", stderr);
  if (status != CHANNEL_OK) _exit(1);
}

void link_send(message_kind kind, bytes body) { check(channel_send(&to_library, kind, body)); }

void link_send_buffer(message_kind kind, buffer *body) {
  check(body->failed ? CHANNEL_NO_MEMORY : CHANNEL_OK);
  link_send(kind, buffer_bytes(body));
  buffer_free(body);
}

message_kind link_receive(arena *memory, bytes *body) {
  unsigned kind = 0;
  check(channel_receive(&to_library, memory, &kind, body));
  return kind;
}
