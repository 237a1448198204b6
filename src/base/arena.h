// Memory that is freed all at once, and vectors that live in it.
//
// Running out of memory is sticky: text comes back empty, pushes are dropped and `failed` is set,
// so a whole stage needs one arena_check before its result is used.
#pragma once

#include "base/error.h"

typedef struct arena {
  struct arena_block *blocks;
  bool failed;
} arena;

typedef struct bytes {
  const char *data;
  size_t size;
} bytes;

#define COUNT_OF(array) (sizeof(array) / sizeof(typeof(*(array))))
#define OWNER_OF(pointer, type, member)                                                            \
  ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

// Zeroed, or NULL.
void *arena_alloc(arena *memory, size_t size);
// For an object whose first member is the arena that holds it. Free it with arena_free.
void *arena_new_owner(size_t size);
void arena_free(arena *memory);
// Hands all of `from` over to `to`.
void arena_absorb(arena *to, arena *from);
size_t arena_size(const arena *memory);
bool arena_check(const arena *memory, kiln_error **error);

// These three add a terminating NUL.
const char *arena_copy(arena *memory, const char *data, size_t size);
const char *arena_text(arena *memory, const char *text);
PRINTF_LIKE(2) const char *arena_format(arena *memory, const char *format, ...);

// A zeroed item follows the last, so a vector of pointers ends in NULL unless it is empty.
#define VECTOR(type)                                                                               \
  struct {                                                                                         \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    size_t count;                                                                                  \
  }

#define PUSH(memory, vector, ...)                                                                  \
  do {                                                                                             \
    void *room_ = arena_make_room(memory, (vector).items, (vector).count, ITEM_SIZE(vector));      \
    if (!room_) break;                                                                             \
    (vector).items = room_;                                                                        \
    (vector).items[(vector).count] = (__VA_ARGS__);                                                \
    (vector).count++;                                                                              \
  } while (0)

#define ITEM_SIZE(vector) sizeof(typeof(*(vector).items))

// Declares `item` as a pointer to each item in turn.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH(item, vector)                                                                         \
  for (typeof(*(vector).items) *item = (vector).items;                                             \
       item && item < (vector).items + (vector).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

void *arena_make_room(arena *memory, void *items, size_t count, size_t item_size);
