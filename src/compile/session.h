// The conversations with a running worker that model/protocol.h lists.
#pragma once

#include "compile/worker.h"

// Where a worker's preludes come from and go to.
typedef struct prelude_source {
  // Returns MESSAGE_PRELUDE, with the bytes in `memory`; MESSAGE_NO_PRELUDE; or
  // MESSAGE_MAKE_PRELUDE. `stale` rules out the stored one.
  message_kind (*find)(void *user, const digest *key, bool stale, arena *memory, bytes *prelude);
  // Follows MESSAGE_MAKE_PRELUDE, if the worker made it.
  void (*keep)(void *user, const digest *key, bytes prelude);
  void *user;
} prelude_source;

bool session_identify(worker *self, digest *identity, kiln_error **error);
// `kind` is one of the messages that compile. The result lies in `memory`.
bool session_compile(worker *self, message_kind kind, const job *request,
                     const prelude_source *preludes, arena *memory, result *out,
                     kiln_error **error);
// Returns the job's prelude with this key in `memory`; empty if it cannot be made.
bytes session_precompile(worker *self, const job *request, const digest *key, arena *memory,
                         kiln_error **error);
const char *session_disassemble(worker *self, targeted_code wanted, arena *memory,
                                kiln_error **error);
