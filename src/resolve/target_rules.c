#include "resolve/target_rules.h"

#include <fnmatch.h>

static const char built_in_rules[] = {
#embed "config/targets.yaml" suffix(, 0)
};

static void read_rules(document *in, yaml_node_t *root, void *out) {
  target_rules *rules = out;
  const members all = document_members(in, root, "the file");
  EACH(found, all) {
    if (strncasecmp(found->key, "gfx", 3) != 0 && strncasecmp(found->key, "sm_", 3) != 0 &&
        !strchr("*?[", found->key[0]))
      document_reject(in, found->key_node, "'%.100s' is not a pattern of targets, such as gfx10*",
                      found->key);
    const members keys = document_known_members(in, found->value, "a rule", settings_keys, nullptr);
    PUSH(in->memory, *rules, (target_rule){found->key, settings_from_members(in, keys)});
  }
}

bool target_rules_read(arena *memory, const char *path, target_rules *out, kiln_error **error) {
  return document_read("targets.yaml", built_in_rules, memory, read_rules, out, error) &&
         (!path || document_read(path, nullptr, memory, read_rules, out, error));
}

bool target_rule_matches(const target_rule *rule, const target *gpu) {
  return fnmatch(rule->pattern, gpu->processor, FNM_CASEFOLD) == 0 ||
         (strchr(gpu->id, ':') && fnmatch(rule->pattern, gpu->id, FNM_CASEFOLD) == 0);
}
