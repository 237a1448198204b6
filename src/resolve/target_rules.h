// Options per architecture: config/targets.yaml, then the user's own file.
#pragma once

#include "resolve/settings.h"

typedef struct target_rule {
  const char *pattern;
  settings settings;
} target_rule;

typedef VECTOR(target_rule) target_rules;

// `path` may be NULL.
bool target_rules_read(arena *memory, const char *path, target_rules *out, kiln_error **error);
bool target_rule_matches(const target_rule *rule, const target *gpu);
