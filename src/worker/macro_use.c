#include "worker/macro_use.h"

#include "base/table.h"
#include "worker/libraries.h"

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && (*at == ' ' || *at == '\t')) at++;
  return at;
}

static const char *skip_word(const char *at, const char *end) {
  while (at < end && identifier_char(*at)) at++;
  return at;
}

static const char *end_of_logical_line(const char *at, const char *end) {
  for (const char *start = at; (at = memchr(at, '\n', (size_t)(end - at))); at++)
    if (at == start || at[-1] != '\\') return at;
  return end;
}

static void note_directive(const char *at, const char *end, buffer *tested, buffer *set) {
  const char *word = skip_blanks(at, end), *rest = skip_word(word, end);
  const bytes keyword = {word, (size_t)(rest - word)};
  rest = skip_blanks(rest, end);
  if (keyword.size < 2) return;
  if (text_starts(word, "if") || text_starts(word, "el")) {
    const char *comment = memmem(rest, (size_t)(end - rest), "//", 2);
    buffer_format(tested, "%.*s\n", (int)((comment ? comment : end) - rest), rest);
  } else if (text_starts(word, "de") || text_starts(word, "un")) {
    buffer_format(set, "%.*s\n", (int)(skip_word(rest, end) - rest), rest);
  }
}

static macro_use scan_directives(arena *memory, bytes text) {
  buffer tested = {0}, set = {0};
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const char *start = skip_blanks(at, end), *line_end = end_of_logical_line(at, end);
    if (start < line_end && *start == '#') note_directive(start + 1, line_end, &tested, &set);
    at = line_end + 1;
  }
  return (macro_use){buffer_finish(&tested, memory), buffer_finish(&set, memory), text};
}

const macro_use *macro_use_of_builtin_header(void) {
  // What the header of ROCm 6 tests, for a toolchain that does not show its header.
  static const char usual[] = "NDEBUG HIP_ENABLE_WARP_SYNC_BUILTINS HIP_NO_HALF";
  static macro_use use = {.tested = {usual, sizeof usual - 1}};
  static arena lasting;
  if (rocm.builtin_header.size && !use.mentioned.size)
    use = scan_directives(&lasting, rocm.builtin_header);
  return &use;
}

static bytes distinct_words(arena *memory, bytes text) {
  struct word {
    UT_hash_handle hh;
  } *table = NULL, *found = NULL;
  buffer words = {0};
  for (const char *at = text.data, *end = at + text.size, *next; at < end; at = next + 1) {
    const size_t size = (size_t)((next = skip_word(at, end)) - at);
    if (!size) continue;
    HASH_FIND(hh, table, at, size, found);
    if (found || !(found = arena_alloc(memory, sizeof *found))) continue;
    HASH_ADD_KEYPTR(hh, table, at, size, found);
    buffer_format(&words, "%.*s ", (int)size, at);
  }
  HASH_CLEAR(hh, table);
  return buffer_finish(&words, memory);
}

macro_use macro_use_of(arena *memory, bytes headers) {
  const macro_use use = scan_directives(memory, headers);
  return (macro_use){distinct_words(memory, use.tested), distinct_words(memory, use.set),
                     distinct_words(memory, headers)};
}

bool macro_sets_runtime_switch(bytes text) {
  arena memory = {0};
  bool found = false;
  for (const char *name = scan_directives(&memory, text).set.data; *name && !found;
       name = line_after(name))
    found =
        text_starts_any(name,
                        KILN_LIST("NDEBUG\n", "__HIP", "HIP_ENABLE_", "HIP_DISABLE_", "HIP_NO_")) ||
        (text_starts(name, "HIP_") && macro_is_among(macro_use_of_builtin_header()->tested, name));
  arena_free(&memory);
  return found;
}

void macro_use_codec(codec *io, macro_use *value) {
  codec_bytes(io, &value->tested);
  codec_bytes(io, &value->set);
  codec_bytes(io, &value->mentioned);
}

bool macro_is_among(bytes names, const char *name) {
  const size_t size = identifier_size(name);
  const char *end = names.data + names.size;
  for (const char *at = names.data; size && at && (at = memmem(at, (size_t)(end - at), name, size));
       at++)
    if ((at == names.data || !identifier_char(at[-1])) &&
        (at + size == end || !identifier_char(at[size])))
      return true;
  return false;
}
