#include "model/target.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const char *const target_feature_names[] = {"sramecc", "xnack", nullptr};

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
  enum { PREFIX_SIZE = 3 };
  out->platform = strncasecmp(text, "sm_", PREFIX_SIZE) == 0 ? PLATFORM_NVIDIA : PLATFORM_AMD;
  const char *prefix = out->platform == PLATFORM_NVIDIA ? "sm_" : "gfx";
  bool valid =
      size > PREFIX_SIZE && size < PROCESSOR_SIZE && strncasecmp(text, prefix, PREFIX_SIZE) == 0;
  memcpy(out->processor, prefix, PREFIX_SIZE);
  for (size_t i = PREFIX_SIZE; valid && i < size; i++) {
    valid = text[i] == '-' || (identifier_char(text[i]) && text[i] != '_');
    out->processor[i] = (char)(text[i] | 0x20);
  }
  return valid || FAIL(error, KILN_ERROR_INPUT,
                       "expected an ID such as gfx90a, gfx90a:sramecc+:xnack- or sm_90");
}

bool target_parse(const char *text, target *out, kiln_error **error) {
  *out = (target){};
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

bool target_builds_on(const target *gpu, const char *processor) {
  if (!text_starts(gpu->processor, processor)) return false;
  const char *suffix = gpu->processor + strlen(processor);
  return !*suffix ||
         (gpu->platform == PLATFORM_NVIDIA && (text_equal(suffix, "a") || text_equal(suffix, "f")));
}

bool target_serves(const target *built, const target *device) {
  for (size_t i = 0; i < FEATURE_COUNT; i++)
    if (built->features[i] && built->features[i] != device->features[i]) return false;
  return target_builds_on(built, device->processor);
}

target target_with_features(const target *gpu, unsigned kept) {
  target fewer = *gpu;
  for (size_t i = 0; i < FEATURE_COUNT; i++)
    if (!(kept >> i & 1)) fewer.features[i] = 0;
  write_id(&fewer);
  return fewer;
}

bool target_is_rdna(const target *gpu) { return text_starts(gpu->processor, "gfx1"); }
