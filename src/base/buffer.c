#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 512 };

bool buffer_grow(buffer *out, size_t size) {
  if (size > PTRDIFF_MAX / 2 - out->size) out->failed = true;
  if (out->failed) return false;
  const size_t needed = out->size + size + 1;
  const size_t doubled = out->capacity ? 2 * out->capacity : SMALLEST_CAPACITY;
  const size_t capacity = needed > doubled ? needed : doubled;
  char *data = realloc(out->data, capacity);
  out->failed = !data;
  if (!data) return false;
  out->data = data;
  out->capacity = capacity;
  return true;
}

void buffer_add(buffer *out, const void *data, size_t size) {
  char *room = buffer_extend(out, size);
  if (room && size) memcpy(room, data, size);
}

void buffer_add_text(buffer *out, const char *text) { buffer_add(out, text, strlen(text)); }

void buffer_format(buffer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  char *room = buffer_extend(out, size);
  if (!room) return;
  va_start(arguments, format);
  vsnprintf(room, size + 1, format, arguments);
  va_end(arguments);
}

const char *buffer_text(const buffer *in) { return in->data ? in->data : ""; }

bytes buffer_bytes(const buffer *in) { return (bytes){buffer_text(in), in->size}; }

bytes buffer_finish(buffer *in, arena *memory) {
  bytes moved = {arena_copy(memory, buffer_text(in), in->size), in->size};
  if (in->failed) memory->failed = true;
  if (memory->failed) moved = (bytes){"", 0};
  buffer_free(in);
  return moved;
}

void buffer_free(buffer *in) {
  free(in->data);
  *in = (buffer){};
}
