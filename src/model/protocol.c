#include "model/protocol.h"

void greeting_codec(codec *io, greeting *value) {
  CODEC_NUMBER(io, value->version);
  toolchain_codec(io, &value->tools);
}

void targeted_code_codec(codec *io, targeted_code *value) {
  codec_text(io, &value->target);
  codec_bytes(io, &value->code);
  codec_strings(io, &value->symbols);
}

void result_codec(codec *io, result *value) {
  codec_bytes(io, &value->record);
  codec_bytes(io, &value->code);
  CODEC_VECTOR(io, value->texts, codec_bytes);
  codec_text(io, &value->unkeepable);
  CODEC_NUMBER(io, value->used_prelude);
}

typedef struct failure {
  kiln_status status;
  bytes message;
  const char *log;
} failure;

static void failure_codec(codec *io, failure *value) {
  CODEC_NUMBER(io, value->status);
  codec_bytes(io, &value->message);
  codec_text(io, &value->log);
}

void failure_write(buffer *out, const kiln_error *error) {
  codec io = codec_writer(out);
  failure_codec(&io, &(failure){kiln_error_status(error),
                                {kiln_error_text(error), error_message_size(error)},
                                kiln_error_log(error)});
}

void failure_read(bytes body, kiln_error **error) {
  failure read = {};
  codec io = codec_reader(body, nullptr);
  failure_codec(&io, &read);
  if (io.failed || read.status == KILN_OK || !*read.message.data) {
    error_set(error, KILN_ERROR_CRASH, "the worker's answer is malformed");
    return;
  }
  error_set(error, read.status, "%s", read.message.data);
  error_set_log(error, read.log);
}
