#include "compile/session.h"

#include <string.h>

static bool reject_answer(worker *self, kiln_error **error) {
  worker_stop(self);
  return FAIL(error, KILN_ERROR_CRASH, "the worker's answer is malformed");
}

static bool read_digest(worker *self, bytes body, digest *out, kiln_error **error) {
  if (body.size != sizeof *out) return reject_answer(self, error);
  memcpy(out, body.data, sizeof *out);
  return true;
}

bool session_identify(worker *self, digest *identity, kiln_error **error) {
  arena memory = {};
  message_kind kind = MESSAGE_IDENTIFY;
  bytes body = {};
  const bool answered = worker_exchange(self, &kind, &body, &memory, error) &&
                        read_digest(self, body, identity, error);
  arena_free(&memory);
  return answered;
}

static bool send_job(worker *self, const job *request, const digest *prelude_key,
                     message_kind *kind, bytes *answer, arena *memory, kiln_error **error) {
  buffer encoded = {};
  codec io = codec_writer(&encoded);
  job_codec(&io, (job *)request);
  if (prelude_key) codec_digest(&io, (digest *)prelude_key);
  worker_take_job(self, request);
  *answer = buffer_bytes(&encoded);
  const bool answered = (codec_finished(&io) || FAIL_NO_MEMORY(error)) &&
                        worker_exchange(self, kind, answer, memory, error);
  buffer_free(&encoded);
  return answered;
}

// Answers WANT_PRELUDE, and leaves the worker's next message in `kind` and `body`.
static bool supply_prelude(worker *self, const prelude_source *preludes, message_kind *kind,
                           bytes *body, arena *memory, kiln_error **error) {
  digest key;
  if (!read_digest(self, *body, &key, error)) return false;
  *body = (bytes){};
  *kind = preludes->find(preludes->user, &key, *kind == MESSAGE_STALE_PRELUDE, memory, body);
  const bool to_make = *kind == MESSAGE_MAKE_PRELUDE;
  if (!worker_exchange(self, kind, body, memory, error)) return false;
  if (!to_make) return true;
  if (*kind == MESSAGE_PRELUDE) preludes->keep(preludes->user, &key, *body);
  *kind = MESSAGE_GO_ON;
  *body = (bytes){};
  return worker_exchange(self, kind, body, memory, error);
}

bool session_compile(worker *self, message_kind kind, const job *request,
                     const prelude_source *preludes, arena *memory, result *out,
                     kiln_error **error) {
  bytes body;
  if (!send_job(self, request, nullptr, &kind, &body, memory, error)) return false;
  while (kind == MESSAGE_WANT_PRELUDE || kind == MESSAGE_STALE_PRELUDE)
    if (!supply_prelude(self, preludes, &kind, &body, memory, error)) return false;
  codec io = codec_reader(body, memory);
  result_codec(&io, out);
  return (kind == MESSAGE_RESULT && codec_finished(&io)) || reject_answer(self, error);
}

bytes session_precompile(worker *self, const job *request, const digest *key, arena *memory,
                         kiln_error **error) {
  message_kind kind = MESSAGE_PRECOMPILE;
  bytes body;
  return send_job(self, request, key, &kind, &body, memory, error) && kind == MESSAGE_PRELUDE
             ? body
             : (bytes){};
}

const char *session_disassemble(worker *self, targeted_code wanted, arena *memory,
                                kiln_error **error) {
  buffer encoded = {};
  codec io = codec_writer(&encoded);
  targeted_code_codec(&io, &wanted);
  message_kind kind = MESSAGE_DISASSEMBLE;
  bytes body = buffer_finish(&encoded, memory);
  return arena_check(memory, error) && worker_exchange(self, &kind, &body, memory, error)
             ? arena_copy(memory, body.data, body.size)
             : nullptr;
}
