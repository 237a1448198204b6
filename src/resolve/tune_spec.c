#include "resolve/tune_spec.h"

static const char *read_size(document *in, yaml_node_t *node, const launch_spec *launch) {
  strings values = {};
  const members all = document_members(in, node, "a size");
  EACH(found, all) {
    const declared_arg *arg = launch_spec_find(launch, found->key);
    if (!arg || arg->is_pointer)
      document_reject(in, found->key_node, "%.100s is not a scalar in args", found->key);
    PUSH(
        in->memory, values,
        arena_format(in->memory, "%s=%s", found->key, document_text(in, found->value, found->key)));
  }
  return strings_join(in->memory, values.items, ",");
}

tune_spec tune_spec_read(document *in, members keys, const launch_spec *launch) {
  yaml_node_t *outputs = member_value(keys, "outputs"),
              *tolerance = member_value(keys, "tolerance");
  tune_spec spec = {.outputs = document_texts(in, outputs, "outputs")};
  EACH(name, spec.outputs) {
    const declared_arg *arg = launch_spec_find(launch, *name);
    if (!arg || !arg->is_pointer || arg->is_const)
      document_reject(in, outputs, "%.100s is not a buffer in args that the kernel writes", *name);
  }
  const nodes sizes = document_items(in, member_value(keys, "sizes"), "sizes");
  EACH(size, sizes) PUSH(in->memory, spec.sizes, read_size(in, *size, launch));
  if (tolerance && !(text_to_real(document_text(in, tolerance, "tolerance"), &spec.tolerance) &&
                     spec.tolerance > 0 && spec.tolerance < 1))
    document_reject(in, tolerance, "tolerance must be a number between 0 and 1, such as 1e-4");
  return spec;
}
