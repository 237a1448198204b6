// "kiln:1:JOB_KEY" is a list of the job's latest entries. Each is an HMAC-SHA-256 under the site's
// key of the job's key and the rest; then, in the codec, its record, its code and the microseconds
// that it took. Sources are never sent.
#include "store/remote.h"

#include "base/clock.h"

#include <nettle/hmac.h>
#include <nettle/memops.h>
#include <nettle/version.h>
#include <stdio.h>

#define LAST_KEPT "7"
#define LIFETIME_SECONDS "2592000"
enum { SHORTEST_KEY = 16, KEY_FILE_LIMIT = 1 << 20 };

typedef struct payload {
  bytes record, code;
  uint64_t microseconds;
} payload;

typedef struct list_name {
  char text[64];
} list_name;

// However an editor has saved it.
static bytes read_site_key(arena *memory, const char *path, kiln_error **error) {
  buffer file = {};
  if (!path) error_set(error, KILN_ERROR_INPUT, "KILN_REMOTE_KEY_FILE is not set");
  if (!*error) file_read(path, KEY_FILE_LIMIT, &file, error);
  bytes key = text_without_mark(buffer_finish(&file, memory));
  while (key.size && strchr(" \t\r\n", key.data[key.size - 1]) && key.data[key.size - 1])
    key.size--;
  if (key.size < SHORTEST_KEY)
    error_set(error, KILN_ERROR_INPUT, "the key in %s is shorter than %d bytes", path,
              SHORTEST_KEY);
  return key;
}

void remote_init(remote *self, arena *memory, const kiln_options *options, usage_log *usage) {
  const char *url = options->remote ? options->remote : environment_value("KILN_REMOTE");
  *self = (remote){url && *url, .server = {PTHREAD_MUTEX_INITIALIZER, .usage = usage}};
  if (!self->wanted) return;
  kiln_error *error = nullptr;
  if (redis_address_parse(memory, url, &self->server.address, &error))
    self->site_key =
        read_site_key(memory,
                      options->remote_key_file ? options->remote_key_file
                                               : environment_value("KILN_REMOTE_KEY_FILE"),
                      &error);
  if (!error) return;
  self->problem = arena_format(memory, "the remote is not used: %s", kiln_error_text(error));
  usage_fault(usage, KILN_FAULT_REMOTE, self->problem);
  kiln_error_clear(&error);
}

bool remote_is_on(const remote *self) {
  return self->wanted && !self->problem && !redis_is_paused(&self->server, REDIS_READS);
}

bool remote_check(remote *self, kiln_error **error) {
  if (self->problem) return FAIL(error, KILN_ERROR_INPUT, "%s", self->problem);
  freeReplyObject(redis_try(&self->server, REDIS_WORDS(word("EXISTS"), word("kiln:1:")), error));
  return !*error;
}

static list_name name_of(const digest *job_key) {
  list_name name;
  const digest_name digits = digest_to_name(job_key);
  snprintf(name.text, sizeof name.text, "kiln:1:%s", digits.text);
  return name;
}

static digest signature_of(const remote *self, const digest *job_key, bytes signed_part) {
  struct hmac_sha256_ctx state;
  digest signature;
  hmac_sha256_set_key(&state, self->site_key.size, (const uint8_t *)self->site_key.data);
  hmac_sha256_update(&state, sizeof job_key->bytes, job_key->bytes);
  hmac_sha256_update(&state, signed_part.size, (const uint8_t *)signed_part.data);
#if NETTLE_VERSION_MAJOR >= 4
  hmac_sha256_digest(&state, signature.bytes);
#else
  hmac_sha256_digest(&state, sizeof signature.bytes, signature.bytes);
#endif
  return signature;
}

static void payload_codec(codec *io, payload *value) {
  codec_bytes(io, &value->record);
  codec_bytes(io, &value->code);
  CODEC_NUMBER(io, value->microseconds);
}

// Nothing of it is parsed before its signature is known to be right.
static bool open_item(remote *self, const digest *job_key, const redisReply *item, payload *out) {
  if (item->type == REDIS_REPLY_STRING && item->len >= DIGEST_SIZE) {
    const bytes rest = {item->str + DIGEST_SIZE, item->len - DIGEST_SIZE};
    const digest signature = signature_of(self, job_key, rest);
    if (memeql_sec(signature.bytes, item->str, DIGEST_SIZE)) {
      codec io = codec_reader(rest, nullptr);
      payload_codec(&io, out);
      return !io.failed;
    }
  }
  usage_fault(self->server.usage, KILN_FAULT_BAD_SIGNATURE,
              "an entry in the remote is not signed with this site's key, and is not used");
  return false;
}

entry *remote_find(remote *self, const job *request, const digest *toolchain_id,
                   file_hashes *known) {
  const digest job_key = entry_job_key(request, toolchain_id);
  const list_name name = name_of(&job_key);
  redisReply *list =
      redis_call(&self->server, REDIS_READS,
                 REDIS_WORDS(word("LRANGE"), word(name.text), word("0"), word(LAST_KEPT)));
  entry *found = nullptr;
  for (size_t i = 0; list && list->type == REDIS_REPLY_ARRAY && i < list->elements && !found; i++) {
    payload read = {};
    kiln_error *error = nullptr;
    if (open_item(self, &job_key, list->element[i], &read))
      found = entry_with_code(read.record, read.code);
    if (!found || (entry_is_fresh(found, request, known, nullptr) &&
                   entry_summarise(found, request, toolchain_id,
                                   (double)read.microseconds / MICROSECONDS, &error)))
      continue;
    kiln_error_clear(&error);
    entry_release(found);
    found = nullptr;
  }
  freeReplyObject(list);
  return found;
}

void remote_put(remote *self, const digest *job_key, const entry *made) {
  buffer item = {};
  codec io = codec_writer(&item);
  buffer_extend(&item, DIGEST_SIZE);
  payload_codec(&io, &(payload){made->record, made->code,
                                (uint64_t)(made->summary.compile_seconds * MICROSECONDS)});
  if (codec_finished(&io)) {
    const digest signature =
        signature_of(self, job_key, (bytes){item.data + DIGEST_SIZE, item.size - DIGEST_SIZE});
    const list_name name = name_of(job_key);
    const bytes list = word(name.text);
    memcpy(item.data, signature.bytes, DIGEST_SIZE);
    const bytes *const commands[] = {REDIS_WORDS(word("LPUSH"), list, buffer_bytes(&item)),
                                     REDIS_WORDS(word("EXPIRE"), list, word(LIFETIME_SECONDS)),
                                     REDIS_WORDS(word("LTRIM"), list, word("0"), word(LAST_KEPT))};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
      freeReplyObject(redis_call(&self->server, REDIS_WRITES, commands[i]));
  }
  buffer_free(&item);
}
