// Strings and lists of them.
#pragma once

#include "base/arena.h"

#include <string.h>

typedef VECTOR(const char *) strings;

// Declares `item` as a pointer to each string of a list that ends in NULL or is NULL.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define EACH_LISTED(item, list) for (const char *const *item = (list); item && *item; item++)

bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
// The first of `prefixes` that `text` starts with, or NULL.
const char *text_prefix_among(const char *text, const char *const *prefixes);
bool text_starts_any(const char *text, const char *const *prefixes);
// Leaves out the byte order mark of UTF-8, if it starts with one.
bytes text_without_mark(bytes text);
// These two take the start of a line of a longer text.
bool line_has(const char *line, const char *part);
const char *line_after(const char *line);
bool text_has_control(const char *text);
// Up to nine decimal digits, and nothing else.
bool text_to_number(const char *text, uint32_t *number);
// Whatever the application's locale. It may end in f, as in C.
bool text_to_real(const char *text, double *number);
// The length of the C identifier that `text` starts with; 0 if there is none.
size_t identifier_size(const char *text);
bool identifier_char(char c);
// " (did you mean 'X'?)" for the choice nearest to a misspelt word, or "" if none is near.
const char *text_suggestion(arena *memory, const char *word, const char *const *choices);
// A variable's value, or NULL if it is unset or empty.
const char *environment_value(const char *name);
// A mistake must not turn a safeguard off, so it is on unless it is unset, 0, false, no or off.
bool environment_is_on(const char *name);

// Adds the pointers of a list that ends in NULL or is NULL; the text is not copied.
void strings_add_all(arena *memory, strings *to, const char *const *list);
// Copies the text too.
strings strings_copy(arena *memory, strings from);
// The items as a list that ends in NULL, even when there are none.
const char *const *strings_list(strings list);
bool strings_have(strings list, const char *text);
bool strings_equal(strings a, strings b);
const char *strings_join(arena *memory, const char *const *list, const char *separator);
// Cuts at every one of `separators`. Empty pieces are kept.
strings strings_split(arena *memory, const char *text, const char *separators);
