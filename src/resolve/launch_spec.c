#include "resolve/launch_spec.h"

#include "resolve/params.h"

#include <inttypes.h>

enum { ARG_COUNT_LIMIT = 1024, MOST_EXTENTS = 3 };

// Without "unsigned", "signed" or the "u" of "uint32_t".
static const element_type known_types[] = {
    {"float", KILN_TYPE_FLOAT, 4},   {"double", KILN_TYPE_DOUBLE, 8},
    {"bool", KILN_TYPE_INT8, 1},     {"char", KILN_TYPE_INT8, 1},
    {"int8_t", KILN_TYPE_INT8, 1},   {"short", KILN_TYPE_INT16, 2},
    {"int16_t", KILN_TYPE_INT16, 2}, {"int", KILN_TYPE_INT32, 4},
    {"", KILN_TYPE_INT32, 4},        {"int32_t", KILN_TYPE_INT32, 4},
    {"long", KILN_TYPE_INT64, 8},    {"long long", KILN_TYPE_INT64, 8},
    {"int64_t", KILN_TYPE_INT64, 8}, {"size_t", KILN_TYPE_INT64, 8},
    {"half", KILN_TYPE_OTHER, 2},    {"__half", KILN_TYPE_OTHER, 2},
    {"_Float16", KILN_TYPE_OTHER, 2}};

bool type_is_integer(kiln_type type) { return type >= KILN_TYPE_INT8 && type <= KILN_TYPE_INT64; }

bool type_is_half(element_type type) { return type.type == KILN_TYPE_OTHER && type.size == 2; }

static const char *after_word(const char *text, const char *word) {
  if (identifier_size(text) != strlen(word) || !text_starts(text, word)) return text;
  return text + strlen(word) + strspn(text + strlen(word), " ");
}

element_type declared_type(const declared_arg *arg, strings params) {
  const char *const *param = params_find(params, arg->type, strlen(arg->type));
  const char *name = param ? param_value(*param) : arg->type;
  const char *bare = after_word(after_word(name, "unsigned"), "signed") + text_starts(name, "uint");
  for (size_t i = 0; i < COUNT_OF(known_types); i++)
    if (text_equal(bare, known_types[i].name))
      return (element_type){name, known_types[i].type, known_types[i].size};
  return (element_type){name};
}

static const char *trimmed(arena *memory, const char *start, const char *end,
                           const char *unwanted) {
  while (start < end && strchr(unwanted, *start)) start++;
  while (end > start && strchr(unwanted, end[-1])) end--;
  return arena_copy(memory, start, (size_t)(end - start));
}

static declared_arg read_declaration(document *in, yaml_node_t *node) {
  arena *memory = in->memory;
  const char *text = document_text(in, node, "an argument"), *end = text + strlen(text);
  const char *rest = text + strcspn(text, "[=");
  const char *head = trimmed(memory, text, rest, " "), *name = head + strlen(head);
  while (name > head && identifier_char(name[-1])) name--;
  const char *type = after_word(head, "const");
  declared_arg arg = {.name = name,
                      .type = type < name ? trimmed(memory, type, name, " *{}") : "",
                      .is_pointer = *rest == '[' || strchr(head, '*'),
                      .is_const = type != head};
  if (*rest == '[' && end[-1] == ']') arg.length = trimmed(memory, rest + 1, end - 1, " ");
  if (*rest == '=') arg.initial = trimmed(memory, rest + 1, end, " ");
  if (!identifier_size(name) || !*arg.type || (*rest && !arg.length && !arg.initial) ||
      (arg.initial && arg.is_pointer))
    document_reject(in, node,
                    "write the argument '%.100s' as 'TYPE NAME', 'TYPE NAME = VALUE', 'TYPE *NAME' "
                    "or 'TYPE NAME[LENGTH]'",
                    text);
  return arg;
}

static void check_expression(document *in, yaml_node_t *node, const char *text,
                             const scope *names) {
  if (!text || *in->error) return;
  expression_parse(in->memory, text, names, in->error);
  document_blame(in, node);
}

scope launch_spec_scope(arena *memory, const launch_spec *spec, strings params) {
  scope names = {params};
  EACH(arg, spec->args)
    PUSH(memory, names.arguments,
         !arg->is_pointer && type_is_integer(declared_type(arg, params).type) ? arg->name : "");
  return names;
}

const declared_arg *launch_spec_find(const launch_spec *spec, const char *name) {
  EACH(arg, spec->args)
    if (text_equal(arg->name, name)) return arg;
  return nullptr;
}

strings launch_spec_device_params(arena *memory, strings params, unsigned compute_units,
                                  unsigned occupancy) {
  strings all = {};
  strings_add_all(memory, &all, params.items);
  PUSH(memory, all, arena_format(memory, "COMPUTE_UNITS=%u", compute_units));
  PUSH(memory, all, arena_format(memory, "OCCUPANCY=%u", occupancy));
  return all;
}

static strings read_extents(document *in, members keys, const char *key, size_t most,
                            const scope *names) {
  yaml_node_t *node = member_value(keys, key);
  const strings expressions = document_texts(in, node, key);
  if (expressions.count > most) document_reject(in, node, "%s has more than %zu values", key, most);
  EACH(text, expressions) check_expression(in, node, *text, names);
  return expressions;
}

launch_spec launch_spec_read(document *in, members keys, strings params) {
  yaml_node_t *args = member_value(keys, "args");
  launch_spec spec = {.args_place = args ? document_place(in, args) : nullptr};
  const nodes items = document_items(in, args, "args");
  if (items.count > ARG_COUNT_LIMIT)
    document_reject(in, args, "there are more than %d arguments", ARG_COUNT_LIMIT);
  EACH(item, items) {
    const declared_arg arg = read_declaration(in, *item);
    if (*in->error) return spec;
    PUSH(in->memory, spec.args, arg);
  }
  const scope names = launch_spec_scope(in->memory, &spec, params);
  for (size_t i = 0; i < spec.args.count; i++)
    check_expression(in, items.items[i], spec.args.items[i].length, &names);
  spec.block = read_extents(in, keys, "block", MOST_EXTENTS, &(scope){params});
  if (spec.block.count) spec.block_place = document_place(in, member_value(keys, "block"));
  const scope on_device = {launch_spec_device_params(in->memory, params, 1, 1), names.arguments};
  spec.items = read_extents(in, keys, "items", MOST_EXTENTS, &on_device);
  spec.grid = read_extents(in, keys, "grid", MOST_EXTENTS, &on_device);
  spec.shared = read_extents(in, keys, "shared", 1, &names);
  if (spec.items.count && spec.grid.count)
    document_reject(in, member_value(keys, "grid"), "give items or grid, not both");
  return spec;
}

formulas launch_spec_parse(arena *memory, strings texts, const scope *names, kiln_error **error) {
  formulas parsed = {};
  EACH(text, texts) PUSH(memory, parsed, expression_parse(memory, *text, names, error));
  arena_check(memory, error);
  return parsed;
}

bool launch_spec_extents(formulas sizes, const int64_t *arguments, uint64_t *extents,
                         kiln_error **error) {
  for (size_t i = 0; i < sizes.count; i++) {
    int64_t value = 0;
    if (!expression_run(&sizes.items[i], arguments, &value, error)) return false;
    if (value <= 0)
      return FAIL(error, KILN_ERROR_INPUT,
                  "the manifest's size \"%s\" is %" PRId64 "; it must be above zero",
                  sizes.items[i].text, value);
    extents[i] = (uint64_t)value;
  }
  return true;
}

static void check_argument(const declared_arg *declared, strings params, const kiln_argument *real,
                           kiln_error **error) {
  const element_type type = declared_type(declared, params);
  const bool pointer = text_equal(real->kind, "global_buffer"),
             either = text_equal(real->kind, "unknown");
  // A type that kiln does not know may be a struct that holds only a pointer.
  const bool fits = declared->is_pointer ? pointer || either
                                         : !type.size || (!pointer && type.size == real->size);
  if (!fits)
    error_set(error, KILN_ERROR_INPUT,
              "%s is declared as %s%s, but the kernel takes a %s of %u bytes", declared->name,
              type.name, declared->is_pointer ? " *" : "", pointer ? "pointer" : "value",
              real->size);
}

static bool check_arguments(const launch_spec *spec, strings params, const kiln_metadata *kernel,
                            kiln_error **error) {
  if (spec->args.count != kernel->arg_count)
    error_set(error, KILN_ERROR_INPUT, "args lists %zu, but the kernel takes %zu", spec->args.count,
              kernel->arg_count);
  for (size_t i = 0; !*error && i < spec->args.count; i++)
    check_argument(&spec->args.items[i], params, &kernel->args[i], error);
  error_add_context(error, "%s", spec->args_place);
  return !*error;
}

static bool check_block(const launch_spec *spec, strings params, const kiln_metadata *kernel,
                        kiln_error **error) {
  uint64_t room = kernel->max_block;
  EACH(text, spec->block) {
    int64_t threads = 0;
    if (!expression_evaluate(*text, params, &threads, error)) break;
    room = threads > 0 ? room / (uint64_t)threads : 0;
  }
  if (!room)
    error_set(error, KILN_ERROR_INPUT, "the block must have 1 to %u threads for this kernel",
              kernel->max_block);
  error_add_context(error, "%s", spec->block_place);
  return !*error;
}

bool launch_spec_check(const launch_spec *spec, strings params, const kiln_metadata *kernel,
                       kiln_error **error) {
  return (!spec->args_place || check_arguments(spec, params, kernel, error)) &&
         (!spec->block_place || check_block(spec, params, kernel, error));
}
