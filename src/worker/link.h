// The worker's end of the socket. Without the library it has no purpose, so a failure ends it.
#pragma once

#include "model/protocol.h"

void link_send(message_kind kind, bytes body);
// Frees the buffer.
void link_send_buffer(message_kind kind, buffer *body);
message_kind link_receive(arena *memory, bytes *body);
