#include "resolve/params.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

const char *param_value(const char *param) { return strchr(param, '=') + 1; }

// What follows the string that starts at `at`, or NULL if it does not end.
static const char *after_string(const char *start, const char *at) {
  if (at > start && at[-1] == 'R') {
    const size_t size = strcspn(at + 1, "(");
    for (const char *end = at + 1 + size; (end = strchr(end, ')')); end++)
      if (strncmp(end + 1, at + 1, size) == 0 && end[size + 1] == '"') return end + size + 2;
    return nullptr;
  }
  for (at++; *at != '"'; at += *at == '\\' && at[1] ? 2 : 1)
    if (!*at) return nullptr;
  return at + 1;
}

static bool opens_comment_or_string(const char *value) {
  for (const char *at = value; *at;) {
    if (text_starts_any(at, KILN_LIST("'\"'", "\\\"'")))
      at += 3;
    else if (*at == '"')
      at = after_string(value, at);
    else if (text_starts(at, "/*"))
      at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : nullptr;
    else
      at++;
    if (!at) return true;
  }
  return false;
}

static bool continues_line(const char *value) {
  size_t size = strlen(value);
  while (size && strchr(" \t", value[size - 1])) size--;
  // The second is the trigraph for a backslash, which C++14 still has.
  return (size && value[size - 1] == '\\') || (size >= 3 && text_starts(value + size - 3, "?\?/"));
}

bool param_check(const char *param, kiln_error **error) {
  const int name_size = (int)strcspn(param, "=");
  if (!name_size || identifier_size(param) != (size_t)name_size)
    return FAIL(error, KILN_ERROR_INPUT, "the parameter name '%.*s' is not an identifier",
                name_size, param);
  const char *value = param_value(param);
  const char *fault = text_has_control(value)          ? "holds a line break or a control character"
                      : continues_line(value)          ? "ends in a backslash"
                      : opens_comment_or_string(value) ? "opens a comment or a string"
                                                       : nullptr;
  return !fault || FAIL(error, KILN_ERROR_INPUT, "the value of %.*s %s", name_size, param, fault);
}

const char **params_find(strings params, const char *name, size_t name_size) {
  EACH(param, params)
    if (strncmp(*param, name, name_size) == 0 && (*param)[name_size] == '=') return param;
  return nullptr;
}

void params_reject_unknown(strings params, const char *name, size_t name_size, kiln_error **error) {
  arena memory = {};
  strings names = {};
  EACH(param, params) PUSH(&memory, names, arena_copy(&memory, *param, strcspn(*param, "=")));
  name = arena_copy(&memory, name, name_size);
  error_set(error, KILN_ERROR_INPUT, "there is no parameter '%s'%s; the parameters are: %s", name,
            text_suggestion(&memory, name, names.items),
            names.count ? strings_join(&memory, names.items, ", ") : "none");
  arena_free(&memory);
}

// By name, so that "A=1" comes before "A1=1".
static int compare_params(const void *left, const void *right) {
  const char *a = *(const char *const *)left, *b = *(const char *const *)right;
  while (*a == *b && *a != '=') a++, b++;
  return (*a == '=' ? 0 : *a) - (*b == '=' ? 0 : *b);
}

void params_sort(strings params) {
  if (params.count) qsort(params.items, params.count, sizeof *params.items, compare_params);
}

const char *params_substitute(arena *memory, strings params, const char *entry_point, strings *used,
                              kiln_error **error) {
  buffer out = {};
  for (const char *at = entry_point; *at; at++) {
    const size_t size = *at == '{' ? identifier_size(at + 1) : 0;
    const bool placeholder = size && at[size + 1] == '}';
    const char *const *param = placeholder ? params_find(params, at + 1, size) : nullptr;
    if (param) {
      buffer_add_text(&out, param_value(*param));
      PUSH(memory, *used, *param);
      at += size + 1;
      continue;
    }
    const bool follows_type = at > entry_point && (identifier_char(at[-1]) || at[-1] == '>');
    if (placeholder && !follows_type) params_reject_unknown(params, at + 1, size, error);
    buffer_add(&out, at, 1);
  }
  return buffer_finish(&out, memory).data;
}
