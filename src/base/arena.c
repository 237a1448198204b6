#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With its header, a block is one that glibc keeps at hand for each thread.
enum { BLOCK_SIZE = 992, FIRST_CAPACITY = 4 };

typedef struct arena_block {
  struct arena_block *next;
  size_t used, size;
  alignas(max_align_t) char data[];
} arena_block;

static arena_block *block_with_room(arena *memory, size_t size) {
  arena_block *head = memory->blocks;
  if (head && head->size - head->used >= size) return head;
  const size_t block_size = size > BLOCK_SIZE ? size : BLOCK_SIZE;
  arena_block *block = malloc(sizeof *block + block_size);
  if (!block) return nullptr;
  // A large item gets a block of its own, behind the one that small items are filling.
  arena_block **place = head && size > BLOCK_SIZE ? &head->next : &memory->blocks;
  *block = (arena_block){.next = *place, .size = block_size};
  *place = block;
  return block;
}

static char *take(arena *memory, size_t size) {
  const size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  arena_block *block = size < PTRDIFF_MAX / 2 ? block_with_room(memory, padded) : nullptr;
  if (!block) {
    memory->failed = true;
    return nullptr;
  }
  block->used += padded;
  return block->data + block->used - padded;
}

void *arena_alloc(arena *memory, size_t size) {
  char *item = take(memory, size);
  return item ? memset(item, 0, size) : nullptr;
}

void *arena_new_owner(size_t size) {
  arena memory = {};
  arena *owner = arena_alloc(&memory, size);
  if (owner) *owner = memory;
  return owner;
}

void arena_free(arena *memory) {
  arena_block *block = memory->blocks;
  *memory = (arena){};
  while (block) {
    arena_block *next = block->next;
    free(block);
    block = next;
  }
}

void arena_absorb(arena *to, arena *from) {
  arena_block **end = &to->blocks;
  while (*end) end = &(*end)->next;
  *end = from->blocks;
  *from = (arena){};
}

size_t arena_size(const arena *memory) {
  size_t size = 0;
  for (const arena_block *block = memory->blocks; block; block = block->next) size += block->size;
  return size;
}

bool arena_check(const arena *memory, kiln_error **error) {
  return !memory->failed || FAIL_NO_MEMORY(error);
}

const char *arena_copy(arena *memory, const char *data, size_t size) {
  char *copy = take(memory, size + 1);
  if (!copy) return "";
  if (size) memcpy(copy, data, size);
  copy[size] = '\0';
  return copy;
}

const char *arena_text(arena *memory, const char *text) {
  return arena_copy(memory, text, strlen(text));
}

const char *arena_format(arena *memory, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = size ? take(memory, size) : nullptr;
  if (!text) return "";
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

// The capacity is not stored: it is the power of two above the count.
void *arena_make_room(arena *memory, void *items, size_t count, size_t item_size) {
  if (!items) return arena_alloc(memory, FIRST_CAPACITY * item_size);
  const size_t used = count + 1;
  if (used < FIRST_CAPACITY || (used & (used - 1))) return items;
  void *larger = arena_alloc(memory, 2 * used * item_size);
  return larger ? memcpy(larger, items, count * item_size) : nullptr;
}
