#include "worker/builtin_header.h"

#include "worker/libraries.h"

#include <string.h>

static struct {
  bool scanned;
  buffer tested, set; // pieces of the header's directives
} directives;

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

static void note_directive(const char *at, const char *end) {
  const char *word = skip_blanks(at, end), *rest = skip_word(word, end);
  const bytes keyword = {word, (size_t)(rest - word)};
  rest = skip_blanks(rest, end);
  if (keyword.size < 2) return;
  if (text_starts(word, "if") || text_starts(word, "el")) {
    const char *comment = memmem(rest, (size_t)(end - rest), "//", 2);
    buffer_format(&directives.tested, "%.*s\n", (int)((comment ? comment : end) - rest), rest);
  } else if (text_starts(word, "de") || text_starts(word, "un")) {
    buffer_format(&directives.set, "%.*s\n", (int)(skip_word(rest, end) - rest), rest);
  }
}

static void scan(void) {
  if (directives.scanned) return;
  directives.scanned = true;
  if (!rocm.builtin_header.size) {
    // What the header of ROCm 6 tests, for a toolchain that does not show its header.
    buffer_add_text(&directives.tested, "NDEBUG HIP_ENABLE_WARP_SYNC_BUILTINS HIP_NO_HALF");
    return;
  }
  const char *at = rocm.builtin_header.data, *end = at + rocm.builtin_header.size;
  while (at < end) {
    const char *start = skip_blanks(at, end), *line_end = end_of_logical_line(at, end);
    if (start < line_end && *start == '#') note_directive(start + 1, line_end);
    at = line_end + 1;
  }
}

static bool has_word(bytes text, const char *name) {
  const size_t size = identifier_size(name);
  const char *end = text.data + text.size;
  for (const char *at = text.data; size && (at = memmem(at, (size_t)(end - at), name, size)); at++)
    if ((at == text.data || !identifier_char(at[-1])) &&
        (at + size == end || !identifier_char(at[size])))
      return true;
  return false;
}

bool builtin_header_tests(const char *name) {
  scan();
  return has_word(buffer_bytes(&directives.tested), name);
}

bool builtin_header_sets(const char *name) {
  scan();
  return has_word(buffer_bytes(&directives.set), name);
}

bool builtin_header_mentions(const char *name) { return has_word(rocm.builtin_header, name); }
