#include "worker/serve.h"

#include "worker/compile.h"
#include "worker/disassembly.h"
#include "worker/file_view.h"
#include "worker/identity.h"
#include "worker/libraries.h"
#include "worker/link.h"

static void send_failure(kiln_error **error) {
  buffer out = {};
  failure_write(&out, *error);
  link_send_buffer(MESSAGE_FAILED, &out);
  kiln_error_clear(error);
}

static void answer_identify(const toolchain *tools, kiln_error **error) {
  digest identity;
  if (identity_of(tools, &identity, error)) link_send(MESSAGE_IDENTITY, digest_bytes(&identity));
}

static void answer_compile(job *request, bool use_prelude, kiln_error **error) {
  result made = {};
  if (!compile_job(request, use_prelude, &made, error)) return;
  buffer out = {};
  codec io = codec_writer(&out);
  result_codec(&io, &made);
  link_send_buffer(MESSAGE_RESULT, &out);
}

static void answer_disassemble(bytes body, arena *memory, kiln_error **error) {
  codec io = codec_reader(body, memory);
  targeted_code wanted = {};
  buffer text = {};
  targeted_code_codec(&io, &wanted);
  if (disassemble(memory, wanted, &text, error)) link_send_buffer(MESSAGE_DISASSEMBLY, &text);
}

static void answer(const toolchain *tools, message_kind kind, bytes body, job *request,
                   kiln_error **error) {
  if (kind == MESSAGE_IDENTIFY) {
    answer_identify(tools, error);
    return;
  }
  if (kind == MESSAGE_DISASSEMBLE) {
    answer_disassemble(body, &request->memory, error);
    return;
  }
  if (kind == MESSAGE_COMPILE_FIRST) identity_prepare(tools);
  codec io = codec_reader(body, &request->memory);
  digest key;
  job_codec(&io, request);
  if (kind == MESSAGE_PRECOMPILE) codec_digest(&io, &key);
  if (!codec_finished(&io))
    error_set(error, KILN_ERROR_SYSTEM, "the worker was sent a malformed job");
  if (*error || !file_view_unpack(request, error)) return;
  if (kind == MESSAGE_PRECOMPILE)
    precompile_job(request, &key);
  else
    answer_compile(request, kind == MESSAGE_COMPILE, error);
}

void serve(const char *hiprtc_path, const char *comgr_path) {
  static arena lasting;
  static greeting hello = {.version = PROTOCOL_VERSION};
  kiln_error *error = nullptr;
  if (!libraries_load(hiprtc_path, comgr_path, &lasting, &hello.tools, &error) ||
      !file_view_init(&error)) {
    send_failure(&error);
    return;
  }
  buffer out = {};
  codec io = codec_writer(&out);
  greeting_codec(&io, &hello);
  link_send_buffer(MESSAGE_HELLO, &out);

  for (;;) {
    // All that is made for a job lives in its arena.
    job request = {};
    bytes body;
    const message_kind kind = link_receive(&request.memory, &body);
    answer(&hello.tools, kind, body, &request, &error);
    if (error) send_failure(&error);
    arena_free(&request.memory);
  }
}
