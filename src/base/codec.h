// The one encoding of keys, stored records and worker messages.
//
// A number is LEB128. Bytes are their length, themselves and a NUL, so decoded text points into the
// input. A vector is its count and its items. A type has one function that both writes and reads
// it, so the two directions cannot disagree. Writing never changes the value.
#pragma once

#include "base/buffer.h"
#include "base/digest.h"
#include "base/text.h"

typedef struct codec {
  buffer *out;   // set when writing
  bytes in;      // what is left to read; it must outlive what is decoded
  arena *memory; // for decoded vectors
  bool failed;   // the input is malformed; later reads give zeros and empty text
} codec;

codec codec_writer(buffer *out);
codec codec_reader(bytes in, arena *memory);
// Whether everything was written, or the input was read whole and to its end.
bool codec_finished(const codec *io);

uint64_t codec_number(codec *io, uint64_t value);
void codec_bytes(codec *io, bytes *value);
void codec_text(codec *io, const char **value);
void codec_strings(codec *io, strings *value);
void codec_digest(codec *io, digest *value);
// Returns the vector's items, and sets its count, when reading.
void *codec_vector(codec *io, size_t *count, size_t item_size);

#define CODEC_NUMBER(io, field)                                                                    \
  do {                                                                                             \
    const uint64_t value_ = codec_number(io, (uint64_t)(field));                                   \
    if (!(io)->out) (field) = (typeof(field))value_;                                               \
  } while (0)

#define CODEC_VECTOR(io, vector, codec_item)                                                       \
  do {                                                                                             \
    void *items_ = codec_vector(io, &(vector).count, ITEM_SIZE(vector));                           \
    if (!(io)->out) (vector).items = items_;                                                       \
    EACH(item_, vector) codec_item(io, item_);                                                     \
  } while (0)
