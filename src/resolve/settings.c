#include "resolve/settings.h"

#include <string.h>

const char *const settings_keys[] = {"include", "options",      "compiler", "dialect", "wave",
                                     "cu_mode", "early_inline", "expect",   nullptr};

bool settings_check_option(const char *option, kiln_error **error) {
  // A space after these is part of a path or a value.
  const char *end = option + strcspn(option, " =/");
  if (*option != '-' || *end != ' ' || (text_starts(option, "-I") && end > option + 2)) return true;
  return FAIL(error, KILN_ERROR_INPUT, "'%s' holds several options; give one argument each",
              option);
}

static const char *const *read_options(document *in, yaml_node_t *node) {
  const strings options = document_texts(in, node, "options");
  if (node->type == YAML_SCALAR_NODE && options.count && strchr(options.items[0], ' '))
    document_reject(in, node, "options must be a list of single arguments: [-O2, -ffast-math]");
  EACH(option, options)
    if (!*in->error && !settings_check_option(*option, in->error)) document_blame(in, node);
  return options.items;
}

static bool check_wave(const bound *expected, kiln_error **error) {
  const bound wave = expected[MEASURE_WAVE];
  return !wave.given || wave.most == 32 || wave.most == 64 ||
         FAIL(error, KILN_ERROR_INPUT, "the wave size to expect must be 32 or 64");
}

static void read_expectations(document *in, yaml_node_t *node, bound *expected) {
  const members all = document_known_members(in, node, "expect", measure_names, nullptr);
  EACH(found, all)
    for (size_t i = 0; i < MEASURE_COUNT; i++)
      if (text_equal(found->key, measure_names[i]))
        expected[i] = (bound){true, document_number(in, found->value, found->key)};
  if (!*in->error && !check_wave(expected, in->error)) document_blame(in, node);
}

// The choices are listed in the order of the public enums, which start with DEFAULT.
static unsigned read_enum(document *in, const member *found, const char *const *choices) {
  return (unsigned)document_choice(in, found->value, found->key, choices) + 1;
}

settings settings_from_members(document *in, members all) {
  settings read = {.folder = in->folder};
  EACH(found, all) {
    const char *key = found->key;
    if (text_equal(key, "options")) read.options = read_options(in, found->value);
    if (text_equal(key, "include")) read.include = document_texts(in, found->value, key).items;
    if (text_equal(key, "expect")) read_expectations(in, found->value, read.expected);
    if (text_equal(key, "wave")) read.wave = 32 * read_enum(in, found, KILN_LIST("32", "64"));
    if (text_equal(key, "compiler"))
      read.compiler = read_enum(in, found, KILN_LIST("hiprtc", "comgr"));
    if (text_equal(key, "dialect"))
      read.dialect = read_enum(in, found, KILN_LIST("auto", "hiprtc", "standard"));
    if (text_equal(key, "cu_mode")) read.cu_mode = read_enum(in, found, KILN_LIST("true", "false"));
    if (text_equal(key, "early_inline"))
      read.early_inline = read_enum(in, found, KILN_LIST("true", "false", "if-needed"));
  }
  return read;
}

static bool parse_expectation(const char *text, bound *expected, kiln_error **error) {
  const size_t size = strcspn(text, "=");
  for (size_t i = 0; i < MEASURE_COUNT && text[size]; i++)
    if (size == strlen(measure_names[i]) && strncasecmp(text, measure_names[i], size) == 0 &&
        (expected[i].given = text_to_number(text + size + 1, &expected[i].most)))
      return check_wave(expected, error);
  arena memory = {};
  error_set(error, KILN_ERROR_INPUT, "expect takes NAME=NUMBER, not '%s'; the names are %s", text,
            strings_join(&memory, measure_names, ", "));
  arena_free(&memory);
  return false;
}

bool settings_from_request(const kiln_request *request, settings *out, kiln_error **error) {
  *out = (settings){.folder = {"", ""},
                    .options = request->options,
                    .include = request->include,
                    .compiler = request->compiler,
                    .dialect = request->dialect,
                    .wave = request->wave,
                    .cu_mode = request->cu_mode,
                    .early_inline = request->early_inline};
  EACH_LISTED(text, request->expect)
    if (!parse_expectation(*text, out->expected, error)) return false;
  return true;
}
