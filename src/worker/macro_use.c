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

typedef struct scan {
  buffer tested, set, defaulted;
  bytes guard; // the name in the last line, if that was an #ifndef
} scan;

static void note_directive(const char *at, const char *end, scan *found) {
  const char *word = skip_blanks(at, end), *rest = skip_word(word, end);
  const bytes keyword = {word, (size_t)(rest - word)}, guard = found->guard;
  rest = skip_blanks(rest, end);
  const bytes name = {rest, (size_t)(skip_word(rest, end) - rest)};
  found->guard = text_starts(word, "ifndef") ? name : (bytes){"", 0};
  if (keyword.size < 2) return;
  if (text_starts(word, "if") || text_starts(word, "el")) {
    const char *comment = memmem(rest, (size_t)(end - rest), "//", 2);
    buffer_format(&found->tested, "%.*s\n", (int)((comment ? comment : end) - rest), rest);
  } else if (text_starts(word, "de") || text_starts(word, "un")) {
    const bool is_default =
        *word == 'd' && name.size == guard.size && memcmp(name.data, guard.data, name.size) == 0;
    buffer_format(is_default ? &found->defaulted : &found->set, "%.*s\n", (int)name.size,
                  name.data);
  }
}

static macro_use scan_directives(arena *memory, bytes text) {
  scan found = {.guard = {"", 0}};
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const char *start = skip_blanks(at, end), *line_end = end_of_logical_line(at, end);
    if (start < line_end && *start == '#') note_directive(start + 1, line_end, &found);
    at = line_end + 1;
  }
  return (macro_use){buffer_finish(&found.tested, memory), buffer_finish(&found.set, memory),
                     buffer_finish(&found.defaulted, memory), text};
}

// What follows the comment or the literal that starts here. An unclosed quote ends with its line.
static const char *after_token(const char *at, const char *end) {
  if (*at == '/') {
    const char *closing = at[1] == '*' ? "*/" : "\n";
    const char *found = memmem(at + 2, (size_t)(end - at - 2), closing, strlen(closing));
    return !found ? end : at[1] == '*' ? found + 2 : found;
  }
  const char quote = *at++;
  while (at < end && *at != quote && *at != '\n') at += *at == '\\' && at + 1 < end ? 2 : 1;
  return at + (at < end && *at == quote);
}

// Comments are full of words such as A, N and SIZE, which are common names for macros.
static bytes without_comments(arena *memory, bytes text) {
  buffer code = {};
  const char *end = text.data + text.size, *kept = text.data;
  for (const char *at = kept; at < end;) {
    const bool is_comment = *at == '/' && at + 1 < end && (at[1] == '/' || at[1] == '*');
    const char *next = is_comment || *at == '"' || *at == '\'' ? after_token(at, end) : at + 1;
    if (is_comment) {
      buffer_add(&code, kept, (size_t)(at - kept));
      buffer_add_text(&code, " ");
      kept = next;
    }
    at = next;
  }
  buffer_add(&code, kept, (size_t)(end - kept));
  return buffer_finish(&code, memory);
}

const macro_use *macro_use_of_builtin_header(void) {
  // What the header of ROCm 6 tests, for a toolchain that does not show its header.
  static const char usual[] = "NDEBUG HIP_ENABLE_WARP_SYNC_BUILTINS HIP_NO_HALF";
  static macro_use use = {.tested = {usual, sizeof usual - 1}};
  static arena lasting;
  if (rocm.builtin_header.size && !use.mentioned.size)
    use = scan_directives(&lasting, without_comments(&lasting, rocm.builtin_header));
  return &use;
}

static bytes distinct_words(arena *memory, bytes text) {
  struct word {
    UT_hash_handle hh;
  } *table = nullptr, *found = nullptr;
  buffer words = {};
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
                     distinct_words(memory, use.defaulted),
                     distinct_words(memory, without_comments(memory, headers))};
}

static bool has_runtime_switch(bytes names) {
  for (const char *name = names.data; *name; name = line_after(name))
    if (text_starts_any(name,
                        KILN_LIST("NDEBUG\n", "__HIP", "HIP_ENABLE_", "HIP_DISABLE_", "HIP_NO_")) ||
        (text_starts(name, "HIP_") && macro_is_among(macro_use_of_builtin_header()->tested, name)))
      return true;
  return false;
}

bool macro_sets_runtime_switch(bytes text) {
  arena memory = {};
  const macro_use use = scan_directives(&memory, text);
  const bool found = has_runtime_switch(use.set) || has_runtime_switch(use.defaulted);
  arena_free(&memory);
  return found;
}

void macro_use_codec(codec *io, macro_use *value) {
  codec_bytes(io, &value->tested);
  codec_bytes(io, &value->set);
  codec_bytes(io, &value->defaulted);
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
