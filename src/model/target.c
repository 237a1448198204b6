#include "model/target.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const char *const target_feature_names[] = {"sramecc", "xnack", NULL};

static void write_id(target *gpu) {
  char *end = stpcpy(gpu->id, gpu->processor);
  for (size_t i = 0; i < FEATURE_COUNT; i++)
    if (gpu->features[i])
      end += snprintf(end, sizeof ":sramecc+", ":%s%c", target_feature_names[i], gpu->features[i]);
}

static bool parse_feature(const char *text, size_t size, target *out, kiln_error **error) {
  const bool has_sign = size && strchr("+-", text[size - 1]);
  const size_t name_size = size - has_sign;
  for (size_t i = 0; i < FEATURE_COUNT; i++) {
    const char *name = target_feature_names[i];
    if (name_size != strlen(name) || strncasecmp(text, name, name_size) != 0) continue;
    if (!has_sign)
      return FAIL(error, KILN_ERROR_INPUT, "write %s+ or %s-, or leave it out for code that %s",
                  name, name, "runs in both modes");
    if (out->features[i]) return FAIL(error, KILN_ERROR_INPUT, "%s is given twice", name);
    out->features[i] = text[name_size];
    return true;
  }
  return FAIL(error, KILN_ERROR_INPUT, "unknown feature '%.*s'; the features are sramecc and xnack",
              (int)size, text);
}

static bool parse_processor(const char *text, size_t size, target *out, kiln_error **error) {
  bool valid = size > 3 && size < PROCESSOR_SIZE && strncasecmp(text, "gfx", 3) == 0;
  for (size_t i = 0; valid && i < size; i++) {
    valid = text[i] == '-' || (identifier_char(text[i]) && text[i] != '_');
    out->processor[i] = (char)(text[i] | 0x20);
  }
  return valid ||
         FAIL(error, KILN_ERROR_INPUT, "expected an ID such as gfx90a or gfx90a:sramecc+:xnack-");
}

bool target_parse(const char *text, target *out, kiln_error **error) {
  *out = (target){0};
  size_t size = strcspn(text, ":");
  bool valid = parse_processor(text, size, out, error);
  for (const char *rest = text + size; valid && *rest; rest += size) {
    size = strcspn(++rest, ":");
    valid = parse_feature(rest, size, out, error);
  }
  if (valid)
    write_id(out);
  else
    error_add_context(error, "target '%s'", text);
  return valid;
}

bool target_merge(const target *a, const target *b, target *out) {
  if (!text_equal(a->processor, b->processor)) return false;
  *out = *a;
  for (size_t i = 0; i < FEATURE_COUNT; i++) {
    if (a->features[i] && b->features[i] && a->features[i] != b->features[i]) return false;
    if (b->features[i]) out->features[i] = b->features[i];
  }
  write_id(out);
  return true;
}

bool target_is_rdna(const target *gpu) { return text_starts(gpu->processor, "gfx1"); }
