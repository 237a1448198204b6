#include "base/codec.h"

#include <string.h>

enum { MORE = 0x80, DIGIT_BITS = 7 };

codec codec_writer(buffer *out) { return (codec){.out = out}; }

codec codec_reader(bytes in, arena *memory) { return (codec){.in = in, .memory = memory}; }

bool codec_finished(const codec *io) {
  return io->out ? !io->out->failed : !io->failed && !io->in.size && !io->memory->failed;
}

static const char *take(codec *io, uint64_t size) {
  if (size > io->in.size) io->failed = true;
  if (io->failed) return nullptr;
  io->in.data += size;
  io->in.size -= size;
  return io->in.data - size;
}

static void write_number(buffer *out, uint64_t value) {
  uint8_t digits[10];
  size_t count = 0;
  for (; value >= MORE; value >>= DIGIT_BITS) digits[count++] = (uint8_t)(value | MORE);
  digits[count++] = (uint8_t)value;
  buffer_add(out, digits, count);
}

static uint64_t read_long_number(codec *io) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
    const uint8_t *digit = (const uint8_t *)take(io, 1);
    if (!digit) break;
    value |= (uint64_t)(*digit & (MORE - 1)) << shift;
    if (!(*digit & MORE)) return value;
  }
  io->failed = true;
  return 0;
}

static inline uint64_t read_number(codec *io) {
  const bool is_short = !io->failed && io->in.size && !(*io->in.data & MORE);
  return is_short ? (uint64_t)*take(io, 1) : read_long_number(io);
}

uint64_t codec_number(codec *io, uint64_t value) {
  if (!io->out) return read_number(io);
  write_number(io->out, value);
  return value;
}

void codec_bytes(codec *io, bytes *value) {
  if (io->out) {
    write_number(io->out, value->size);
    buffer_add(io->out, value->data, value->size);
    buffer_add(io->out, "", 1);
    return;
  }
  const uint64_t size = read_number(io);
  const char *data = take(io, size);
  const char *end = take(io, 1);
  if (end && *end) io->failed = true;
  *value = io->failed ? (bytes){"", 0} : (bytes){data, size};
}

void codec_text(codec *io, const char **value) {
  bytes text = {*value, io->out && *value ? strlen(*value) : 0};
  codec_bytes(io, &text);
  if (!io->out) *value = text.data;
}

void codec_strings(codec *io, strings *value) { CODEC_VECTOR(io, *value, codec_text); }

void codec_digest(codec *io, digest *value) {
  if (io->out) {
    buffer_add(io->out, value->bytes, DIGEST_SIZE);
    return;
  }
  const char *data = take(io, DIGEST_SIZE);
  if (data) memcpy(value->bytes, data, DIGEST_SIZE);
}

void *codec_vector(codec *io, size_t *count, size_t item_size) {
  const uint64_t wanted = codec_number(io, *count);
  if (io->out) return nullptr;
  // Every item takes a byte or more, which bounds what a malformed count can allocate.
  if (wanted > io->in.size) io->failed = true;
  // The same capacity as PUSH assumes, so that a decoded vector can grow.
  size_t capacity = 4;
  while (!io->failed && capacity <= wanted) capacity *= 2;
  void *items = wanted && !io->failed ? arena_alloc(io->memory, capacity * item_size) : nullptr;
  *count = items ? wanted : 0;
  return items;
}
