#include "base/text.h"

#include "base/buffer.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_SUGGESTED = 64 };

bool text_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

// Most calls end at the first letter, before the library's could begin.
bool text_starts(const char *text, const char *prefix) {
  while (*prefix && *prefix == *text) prefix++, text++;
  return !*prefix;
}

const char *text_prefix_among(const char *text, const char *const *prefixes) {
  EACH_LISTED(prefix, prefixes)
    if (text_starts(text, *prefix)) return *prefix;
  return nullptr;
}

bool text_starts_any(const char *text, const char *const *prefixes) {
  return text_prefix_among(text, prefixes) != nullptr;
}

bytes text_without_mark(bytes text) {
  const size_t mark = text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  return (bytes){text.data + mark, text.size - mark};
}

bool line_has(const char *line, const char *part) {
  return memmem(line, strcspn(line, "\n"), part, strlen(part)) != nullptr;
}

const char *line_after(const char *line) {
  const char *end = strchrnul(line, '\n');
  return *end ? end + 1 : end;
}

bool text_has_control(const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    if ((*c < ' ' && *c != '\t') || *c == 0x7f) return true;
  return false;
}

bool text_to_number(const char *text, uint32_t *number) {
  const size_t digits = strspn(text, "0123456789");
  *number = (uint32_t)strtoul(text, nullptr, 10);
  return digits && digits < 10 && !text[digits];
}

// Not isalnum, which follows the application's locale.
bool identifier_char(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

bool text_to_real(const char *text, double *number) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char *end = (char *)text;
  *number = plain ? strtod_l(text, &end, plain) : 0;
  if (plain) freelocale(plain);
  return end != text && !end[*end == 'f'];
}

size_t identifier_size(const char *text) {
  size_t size = 0;
  if (*text >= '0' && *text <= '9') return 0;
  while (identifier_char(text[size])) size++;
  return size;
}

// Edits between two words, where swapping neighbours is one edit and letter case is none.
static size_t edit_distance(const char *a, const char *b) {
  const size_t a_size = strlen(a), b_size = strlen(b);
  if (a_size > LONGEST_SUGGESTED || b_size > LONGEST_SUGGESTED) return SIZE_MAX;
  size_t edits[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1];
  for (size_t i = 0; i <= a_size; i++)
    for (size_t j = 0; j <= b_size; j++) {
      if (!i || !j) {
        edits[i][j] = i + j;
        continue;
      }
      const size_t replace = edits[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0);
      edits[i][j] = MIN(replace, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  return edits[a_size][b_size];
}

const char *text_suggestion(arena *memory, const char *word, const char *const *choices) {
  const char *nearest = nullptr;
  size_t fewest = strlen(word) / 3 + 2;
  EACH_LISTED(choice, choices) {
    const size_t edits = edit_distance(word, *choice);
    if (edits >= fewest || edits >= strlen(*choice)) continue;
    fewest = edits;
    nearest = *choice;
  }
  return nearest ? arena_format(memory, " (did you mean '%s'?)", nearest) : "";
}

const char *environment_value(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : nullptr;
}

bool environment_is_on(const char *name) {
  const char *value = environment_value(name);
  EACH_LISTED(off, KILN_LIST("0", "false", "no", "off"))
    if (value && strcasecmp(value, *off) == 0) return false;
  return value != nullptr;
}

void strings_add_all(arena *memory, strings *to, const char *const *list) {
  EACH_LISTED(item, list) PUSH(memory, *to, *item);
}

strings strings_copy(arena *memory, strings from) {
  strings copy = {};
  EACH(item, from) PUSH(memory, copy, arena_text(memory, *item));
  return copy;
}

const char *const *strings_list(strings list) {
  static const char *const none[] = {nullptr};
  return list.items ? list.items : none;
}

bool strings_have(strings list, const char *text) {
  EACH(item, list)
    if (text_equal(*item, text)) return true;
  return false;
}

bool strings_equal(strings a, strings b) {
  if (a.count != b.count) return false;
  for (size_t i = 0; i < a.count; i++)
    if (!text_equal(a.items[i], b.items[i])) return false;
  return true;
}

const char *strings_join(arena *memory, const char *const *list, const char *separator) {
  buffer joined = {};
  EACH_LISTED(item, list) buffer_format(&joined, "%s%s", item == list ? "" : separator, *item);
  return buffer_finish(&joined, memory).data;
}

strings strings_split(arena *memory, const char *text, const char *separators) {
  strings pieces = {};
  for (;; text++) {
    const size_t size = strcspn(text, separators);
    PUSH(memory, pieces, arena_copy(memory, text, size));
    text += size;
    if (!*text) return pieces;
  }
}
