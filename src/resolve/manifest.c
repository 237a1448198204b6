#include "resolve/manifest.h"

#include "base/table.h"
#include "resolve/expression.h"
#include "resolve/params.h"

enum { TARGET_COUNT_LIMIT = 1024 };

static const char *const kernel_keys[] = {"source",       "entry",   "targets", "params",
                                          "tune",         "require", "batch",   LAUNCH_SPEC_KEYS,
                                          TUNE_SPEC_KEYS, nullptr};

void targets_add(arena *memory, targets *list, const target *gpu) {
  EACH(listed, *list)
    if (text_equal(listed->id, gpu->id)) return;
  PUSH(memory, *list, *gpu);
}

static targets read_targets(document *in, yaml_node_t *node, manifest *whole) {
  targets list = {};
  const nodes items = document_items(in, node, "targets");
  if (items.count > TARGET_COUNT_LIMIT)
    document_reject(in, node, "there are more than %d targets", TARGET_COUNT_LIMIT);
  EACH(item, items) {
    const char *text = document_text(in, *item, "a target");
    target gpu;
    if (*in->error) break;
    if (target_parse(text, &gpu, in->error)) targets_add(in->memory, &list, &gpu);
    document_blame(in, *item);
    PUSH(in->memory, whole->mentions, (target_mention){gpu, document_place(in, *item)});
  }
  return list;
}

static axis without_repeats(arena *memory, axis all) {
  struct seen {
    UT_hash_handle hh;
  } *table = nullptr, *found = nullptr, *next = arena_alloc(memory, all.count * sizeof *next);
  axis unique = {};
  EACH(choice, all) {
    HASH_FIND_STR(table, *choice, found);
    if (found || !next) continue;
    HASH_ADD_KEYPTR(hh, table, *choice, strlen(*choice), next);
    next++;
    PUSH(memory, unique, *choice);
  }
  HASH_CLEAR(hh, table);
  return unique;
}

static void read_axis(document *in, const member *found, manifest_kernel *kernel) {
  axis choices = {};
  const nodes values = document_items(in, found->value, found->key);
  if (!values.count) document_reject(in, found->key_node, "%.100s has no values", found->key);
  if (strchr(found->key, '='))
    document_reject(in, found->key_node, "write '%.100s' as 'NAME: [VALUE]'", found->key);
  if (params_find(kernel->defaults, found->key, strlen(found->key)))
    document_reject(in, found->key_node, "%.100s is in both params and tune", found->key);
  if (kernel->axes.count == PARAM_COUNT_LIMIT)
    document_reject(in, found->key_node, "there are more than %d parameters", PARAM_COUNT_LIMIT);
  EACH(value, values) {
    const char *text = document_text(in, *value, found->key);
    const char *param = arena_format(in->memory, "%s=%s", found->key, text);
    if (*in->error || !arena_check(in->memory, in->error)) return;
    param_check(param, in->error);
    document_blame(in, *value);
    PUSH(in->memory, choices, param);
  }
  if (!choices.count) return;
  PUSH(in->memory, kernel->axes, without_repeats(in->memory, choices));
  PUSH(in->memory, kernel->defaults, choices.items[0]);
}

static void read_axes(document *in, members keys, const char *key, manifest_kernel *kernel) {
  const members all = document_members(in, member_value(keys, key), key);
  EACH(found, all) read_axis(in, found, kernel);
}

static void read_requirements(document *in, yaml_node_t *node, manifest_kernel *kernel) {
  const nodes items = document_items(in, node, "require");
  EACH(item, items) {
    const char *text = document_text(in, *item, "a requirement");
    if (*in->error) return;
    expression_parse(in->memory, text, &(scope){kernel->defaults}, in->error);
    document_blame(in, *item);
    PUSH(in->memory, kernel->requirements, (requirement){text, document_place(in, *item)});
  }
}

static void read_entries(document *in, yaml_node_t *node, manifest_kernel *kernel) {
  const nodes items = document_items(in, node, "entry");
  EACH(item, items) {
    const char *entry_point = document_text(in, *item, "entry");
    if (strchr(entry_point, '<') && !strchr(entry_point, '>'))
      document_reject(in, *item, "'%.100s' is cut short; quote text that has a comma", entry_point);
    if (*in->error) return;
    params_substitute(in->memory, kernel->defaults, entry_point, &kernel->template_params,
                      in->error);
    document_blame(in, *item);
    PUSH(in->memory, kernel->entries, entry_point);
  }
  if (!node) PUSH(in->memory, kernel->entries, kernel->name);
}

static manifest_kernel read_kernel(document *in, const member *found, manifest *whole) {
  manifest_kernel kernel = {.name = found->key, .place = document_place(in, found->key_node)};
  const char *what = arena_format(in->memory, "kernel '%.100s'", kernel.name);
  const members keys = document_known_members(in, found->value, what, kernel_keys, settings_keys);
  yaml_node_t *source = member_value(keys, "source"), *batch = member_value(keys, "batch");
  if (!source) document_reject(in, found->key_node, "%s has no source", what);
  kernel.source = document_text(in, source, "source");
  kernel.source_place = document_place(in, source);
  kernel.targets = read_targets(in, member_value(keys, "targets"), whole);
  kernel.settings = settings_from_members(in, keys);
  read_axes(in, keys, "params", &kernel);
  kernel.first_tuned = kernel.axes.count;
  read_axes(in, keys, "tune", &kernel);
  read_requirements(in, member_value(keys, "require"), &kernel);
  read_entries(in, member_value(keys, "entry"), &kernel);
  kernel.launch = launch_spec_read(in, keys, kernel.defaults);
  kernel.tuning = tune_spec_read(in, keys, &kernel.launch);
  kernel.batch = batch ? document_number(in, batch, "batch") : 1;
  if (!kernel.batch) document_reject(in, batch, "batch must be 1 or more");
  return kernel;
}

static void read_manifest(document *in, yaml_node_t *root, void *out) {
  manifest *read = out;
  const members keys =
      document_known_members(in, root, "the manifest", KILN_LIST("targets", "kernels"), nullptr);
  read->path = in->name;
  read->targets = read_targets(in, member_value(keys, "targets"), read);
  const members kernels = document_members(in, member_value(keys, "kernels"), "kernels");
  if (!kernels.count) document_reject(in, root, "the manifest has no kernels");
  EACH(found, kernels) {
    if (*in->error) return;
    const manifest_kernel kernel = read_kernel(in, found, read);
    PUSH(in->memory, read->kernels, kernel);
  }
}

static const manifest *read_from(arena *memory, const char *path, const char *text,
                                 kiln_error **error) {
  manifest *read = arena_alloc(memory, sizeof *read);
  if (!read) error_set_no_memory(error);
  return read && document_read(path, text, memory, read_manifest, read, error) ? read : nullptr;
}

const manifest *manifest_read(arena *memory, const char *path, kiln_error **error) {
  return read_from(memory, path, nullptr, error);
}

const manifest *manifest_read_embedded(arena *memory, const char *path, source_files files,
                                       kiln_error **error) {
  const source_file *found = embedded_find(files, path_join(memory, EMBEDDED_ROOT, path));
  if (found) return read_from(memory, path, found->text.data, error);
  error_set(error, KILN_ERROR_INPUT, "%s is not among the embedded files", path);
  return nullptr;
}

const manifest_kernel *manifest_find(const manifest *all, const char *name, kiln_error **error) {
  EACH(kernel, all->kernels)
    if (text_equal(kernel->name, name)) return kernel;
  arena memory = {};
  strings names = {};
  EACH(kernel, all->kernels) PUSH(&memory, names, kernel->name);
  error_set(error, KILN_ERROR_INPUT, "%s has no kernel '%s'%s", all->path, name,
            text_suggestion(&memory, name, names.items));
  arena_free(&memory);
  return nullptr;
}

void manifest_blame_target(const manifest *all, const target *gpu, kiln_error **error) {
  const char *place = nullptr;
  EACH(mention, all->mentions)
    if (text_equal(mention->gpu.id, gpu->id) ||
        (!place && text_equal(mention->gpu.processor, gpu->processor)))
      place = mention->place;
  if (place) error_add_context(error, "%s", place);
}
