// Bytes that grow. As with an arena, running out of memory is sticky.
#pragma once

#include "base/arena.h"

typedef struct buffer {
  char *data; // followed by a NUL, once anything is added
  size_t size, capacity;
  bool failed;
} buffer;

// Makes room for `size` more bytes and the NUL.
bool buffer_grow(buffer *out, size_t size);

// Makes the buffer `size` bytes longer and returns where they start, or NULL.
static inline char *buffer_extend(buffer *out, size_t size) {
  if ((out->failed || size >= out->capacity - out->size) && !buffer_grow(out, size)) return nullptr;
  out->size += size;
  out->data[out->size] = '\0';
  return out->data + out->size - size;
}
void buffer_add(buffer *out, const void *data, size_t size);
void buffer_add_text(buffer *out, const char *text);
PRINTF_LIKE(2) void buffer_format(buffer *out, const char *format, ...);
const char *buffer_text(const buffer *in);
bytes buffer_bytes(const buffer *in);
// Moves the content into `memory` and frees the buffer.
bytes buffer_finish(buffer *in, arena *memory);
void buffer_free(buffer *in);
