#include "resolve/document.h"

#include "base/file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static size_t line_of_offset(bytes text, size_t offset) {
  size_t line = 1;
  for (size_t i = 0; i < offset && i < text.size; i++) line += text.data[i] == '\n';
  return line;
}

#define QUOTING_HINT "quote text that starts with ! * & > or |"

static const char *syntax_hint(const yaml_parser_t *parser, bytes text) {
  if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
    return "; indent with spaces, not tabs";
  // These come with text that was copied from a page.
  if (memmem(text.data, text.size, "```", 3)) return "; take out the lines with ```";
  if (memmem(text.data, text.size, "\xC2\xA0", 2))
    return "; the file has no-break spaces, where YAML needs plain ones";
  EACH_LISTED(construct, KILN_LIST("tag", "anchor", "alias", "block scalar"))
    if (parser->context && strstr(parser->context, *construct)) return "; " QUOTING_HINT;
  return "";
}

static bool reject_syntax(const document *in, const yaml_parser_t *parser, bytes text) {
  if (parser->error == YAML_MEMORY_ERROR) return FAIL_NO_MEMORY(in->error);
  const bool undecodable = parser->error == YAML_READER_ERROR;
  const size_t line =
      undecodable ? line_of_offset(text, parser->problem_offset) : parser->problem_mark.line + 1;
  const char *hint = undecodable ? "; save the file as UTF-8" : syntax_hint(parser, text);
  const char *context = parser->context
                            ? arena_format(in->memory, " (%s from line %zu)", parser->context,
                                           parser->context_mark.line + 1)
                            : "";
  return FAIL(in->error, KILN_ERROR_INPUT, "%s:%zu: %s%s%s", in->name, line, parser->problem,
              context, hint);
}

static bool check_shape(document *in, yaml_parser_t *parser, bytes text) {
  document_shape shape = {};
  for (bool ended = false; !ended && !*in->error;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event)) {
      reject_syntax(in, parser, text);
      break;
    }
    // YAML takes the "!" of an unquoted "! (A > 1)" for a tag, and drops it.
    const bool tagged =
        event.type == YAML_SCALAR_EVENT && event.data.scalar.tag && *event.data.scalar.tag == '!';
    const char *fault = tagged ? QUOTING_HINT : document_shape_add(&shape, &event);
    if (fault)
      error_set(in->error, KILN_ERROR_INPUT, "%s:%zu: %s", in->name, event.start_mark.line + 1,
                fault);
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  document_shape_free(&shape);
  return !*in->error;
}

static bool load_tree(document *in, yaml_parser_t *parser, bytes text) {
  return yaml_parser_load(parser, &in->tree) || reject_syntax(in, parser, text);
}

static bool parse(document *in, bytes text, bool (*pass)(document *, yaml_parser_t *, bytes)) {
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) return FAIL_NO_MEMORY(in->error);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
  const bool parsed = pass(in, &parser, text);
  yaml_parser_delete(&parser);
  return parsed;
}

bool document_read(const char *path, const char *text, arena *memory,
                   void (*read)(document *in, yaml_node_t *root, void *out), void *out,
                   kiln_error **error) {
  document in = {.name = arena_text(memory, path), .memory = memory, .error = error};
  in.folder.shown = path_folder(memory, path);
  in.folder.path = text ? path_join(memory, EMBEDDED_ROOT, in.folder.shown)
                        : path_absolute(memory, in.folder.shown);
  buffer file = {};
  if (!text) file_read(path, DOCUMENT_SIZE_LIMIT, &file, error);
  const bytes content = text ? (bytes){text, strlen(text)} : buffer_bytes(&file);
  if (!*error && parse(&in, content, check_shape) && parse(&in, content, load_tree)) {
    read(&in, yaml_document_get_root_node(&in.tree), out);
    yaml_document_delete(&in.tree);
  }
  buffer_free(&file);
  return arena_check(memory, error) && !*error;
}

const char *document_place(document *in, const yaml_node_t *node) {
  return arena_format(in->memory, "%s:%zu", in->name, node ? node->start_mark.line + 1 : 1);
}

void document_blame(document *in, const yaml_node_t *node) {
  if (*in->error) error_add_context(in->error, "%s", document_place(in, node));
}

void document_reject(document *in, const yaml_node_t *node, const char *format, ...) {
  if (*in->error) return;
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  error_set(in->error, KILN_ERROR_INPUT, "%s: %s", document_place(in, node), message);
}

static bool is_nothing(const document *in, const yaml_node_t *node) {
  return *in->error || !node ||
         (node->type == YAML_SCALAR_NODE && !node->data.scalar.length &&
          node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
}

const char *document_text(document *in, yaml_node_t *node, const char *what) {
  if (is_nothing(in, node))
    document_reject(in, node, "%s has no value", what);
  else if (node->type != YAML_SCALAR_NODE)
    document_reject(in, node, "%s must be a single value; quote text that has braces or a colon",
                    what);
  else if (memchr(node->data.scalar.value, '\0', node->data.scalar.length))
    document_reject(in, node, "%s holds a NUL character", what);
  else
    return arena_text(in->memory, (const char *)node->data.scalar.value);
  return "";
}

static int compare_members(const void *left, const void *right) {
  const member *a = left, *b = right;
  const int order = strcmp(a->key, b->key);
  return order ? order : (a->key_node > b->key_node) - (a->key_node < b->key_node);
}

static void reject_repeats(document *in, members all) {
  member *sorted = all.count > 1 ? arena_alloc(in->memory, all.count * sizeof *sorted) : nullptr;
  if (!sorted) return;
  qsort(memcpy(sorted, all.items, all.count * sizeof *sorted), all.count, sizeof *sorted,
        compare_members);
  for (size_t i = 1; i < all.count; i++)
    if (text_equal(sorted[i - 1].key, sorted[i].key))
      document_reject(in, sorted[i].key_node, "'%s' is given twice, first on line %zu",
                      sorted[i].key, sorted[i - 1].key_node->start_mark.line + 1);
}

members document_members(document *in, yaml_node_t *node, const char *what) {
  members all = {};
  if (is_nothing(in, node)) return all;
  if (node->type != YAML_MAPPING_NODE) {
    document_reject(in, node, "%s must be a mapping, with lines such as 'key: value'", what);
    return all;
  }
  for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
       pair++) {
    yaml_node_t *key = yaml_document_get_node(&in->tree, pair->key);
    const member found = {document_text(in, key, "a key"), key,
                          yaml_document_get_node(&in->tree, pair->value)};
    if (text_equal(found.key, "<<"))
      document_reject(in, key, "merge keys are not read; give an alias to each key's value");
    PUSH(in->memory, all, found);
  }
  reject_repeats(in, all);
  return *in->error ? (members){} : all;
}

static const char *const *find_in_any_case(const char *const *choices, const char *word) {
  EACH_LISTED(choice, choices)
    if (strcasecmp(*choice, word) == 0) return choice;
  return nullptr;
}

members document_known_members(document *in, yaml_node_t *node, const char *what,
                               const char *const *keys, const char *const *more_keys) {
  strings known = {};
  strings_add_all(in->memory, &known, keys);
  strings_add_all(in->memory, &known, more_keys);
  const members all = document_members(in, node, what);
  EACH(found, all) {
    const char *const *key = find_in_any_case(known.items, found->key);
    if (key)
      found->key = *key;
    else if (!*in->error)
      document_reject(in, found->key_node, "unknown key '%.100s' in %s%s; the keys are %s",
                      found->key, what, text_suggestion(in->memory, found->key, known.items),
                      strings_join(in->memory, known.items, ", "));
  }
  reject_repeats(in, all);
  return *in->error ? (members){} : all;
}

yaml_node_t *member_value(members all, const char *key) {
  EACH(found, all)
    if (text_equal(found->key, key)) return found->value;
  return nullptr;
}

nodes document_items(document *in, yaml_node_t *node, const char *what) {
  nodes items = {};
  if (is_nothing(in, node)) return items;
  if (node->type == YAML_MAPPING_NODE)
    document_reject(in, node, "%s must be a list; quote text that has braces or a colon", what);
  else if (node->type == YAML_SCALAR_NODE)
    PUSH(in->memory, items, node);
  else
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
      PUSH(in->memory, items, yaml_document_get_node(&in->tree, *item));
  return items;
}

strings document_texts(document *in, yaml_node_t *node, const char *what) {
  strings texts = {};
  const nodes items = document_items(in, node, what);
  EACH(item, items) PUSH(in->memory, texts, document_text(in, *item, what));
  return texts;
}

uint32_t document_number(document *in, yaml_node_t *node, const char *what) {
  const char *text = document_text(in, node, what);
  uint32_t number = 0;
  if (!text_to_number(text, &number))
    document_reject(in, node, "%s must be a whole number, not '%.100s'", what, text);
  return number;
}

size_t document_choice(document *in, yaml_node_t *node, const char *what,
                       const char *const *choices) {
  const char *text = document_text(in, node, what);
  const char *meant = find_in_any_case(KILN_LIST("yes", "on"), text)   ? "true"
                      : find_in_any_case(KILN_LIST("no", "off"), text) ? "false"
                                                                       : text;
  const char *const *choice = find_in_any_case(choices, meant);
  if (choice) return (size_t)(choice - choices);
  document_reject(in, node, "%s is '%.100s'%s; it must be one of %s", what, text,
                  text_suggestion(in->memory, text, choices),
                  strings_join(in->memory, choices, ", "));
  return 0;
}
