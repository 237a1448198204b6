// What the library and a worker say to each other.
//
//   worker starts       -> HELLO (greeting) | FAILED (failure)
//   IDENTIFY            -> IDENTITY (digest) | FAILED
//   COMPILE (job)       -> [WANT_PRELUDE ...] RESULT (result) | FAILED
//   COMPILE_PLAIN (job) -> RESULT (result) | FAILED
//   COMPILE_FIRST (job) -> the same, and hashes meanwhile for the IDENTIFY that follows
//   PRECOMPILE (job, key) -> PRELUDE (bytes) | NO_PRELUDE
//   DISASSEMBLE (target, code) -> DISASSEMBLY (text) | FAILED
//
// WANT_PRELUDE (digest) is answered by PRELUDE (bytes), by NO_PRELUDE, or by MAKE_PRELUDE, which
// the worker answers with PRELUDE or NO_PRELUDE before it is told to GO_ON. STALE_PRELUDE (digest)
// says that the one supplied was made from other files, and is answered by one of the last two.
#pragma once

#include "model/entry.h"
#include "model/toolchain.h"

// Starts the name of the folder that the library makes for a worker.
#define WORKER_FOLDER_PREFIX "kiln-worker."
// Tells a worker the most resident bytes that its compiler may take.
#define MEMORY_LIMIT_VARIABLE "KILN_WORKER_MEMORY"
// The descriptor on which a worker finds its socket.
enum { WORKER_SOCKET = 3 };
// A library and a worker from different builds must not talk.
enum { PROTOCOL_VERSION = 4 };

typedef enum message_kind {
  MESSAGE_HELLO,
  MESSAGE_FAILED,
  MESSAGE_IDENTIFY,
  MESSAGE_IDENTITY,
  MESSAGE_COMPILE,
  MESSAGE_COMPILE_PLAIN,
  MESSAGE_COMPILE_FIRST,
  MESSAGE_RESULT,
  MESSAGE_PRECOMPILE,
  MESSAGE_WANT_PRELUDE,
  MESSAGE_PRELUDE,
  MESSAGE_NO_PRELUDE,
  MESSAGE_MAKE_PRELUDE,
  MESSAGE_GO_ON,
  MESSAGE_STALE_PRELUDE,
  MESSAGE_DISASSEMBLE,
  MESSAGE_DISASSEMBLY
} message_kind;

typedef struct greeting {
  uint64_t version;
  toolchain tools; // without its identity, which takes a while to compute
} greeting;

typedef VECTOR(bytes) file_texts;

typedef struct result {
  bytes record, code;
  file_texts texts;       // one for each input, empty unless it is a file of the user's
  const char *unkeepable; // why no later request may have this code, or ""
  bool used_prelude;
} result;

typedef struct targeted_code {
  const char *target;
  bytes code;
  strings symbols; // of the functions wanted; empty for all
} targeted_code;

void targeted_code_codec(codec *io, targeted_code *value);
void greeting_codec(codec *io, greeting *value);
void result_codec(codec *io, result *value);
void failure_write(buffer *out, const kiln_error *error);
void failure_read(bytes body, kiln_error **error);
