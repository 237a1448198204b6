// Each entry is flattened to named fields, and the two sets are laid side by side.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_HASH = 12, WIDEST_COLUMN = 44 };

static void add(json_t *fields, const char *group, const char *name, json_t *value) {
  json_t *label = json_sprintf("%s%s%s", group, *group ? " " : "", name);
  json_object_set_new(fields, label ? json_string_value(label) : group, value);
  json_decref(label);
}

static void add_number(json_t *fields, const char *group, const char *name, size_t value) {
  add(fields, group, name, json_sprintf("%zu", value));
}

static void add_kernel(json_t *fields, const char *group, const kiln_code *code,
                       const kiln_metadata *kernel) {
  const kiln_occupancy fit = kiln_estimate_occupancy(code, kernel, 0);
  add(fields, group, "name", json_of_text(kernel->name));
  add_number(fields, group, "arguments", kernel->arg_count);
  add_number(fields, group, "wave", kernel->wave_size);
  add_number(fields, group, "max_block", kernel->max_block);
  add_number(fields, group, "vgprs", kernel->vgprs);
  add_number(fields, group, "agprs", kernel->agprs);
  add_number(fields, group, "sgprs", kernel->sgprs);
  add_number(fields, group, "lds", kernel->lds);
  add_number(fields, group, "scratch", kernel->scratch);
  add_number(fields, group, "spills", kernel->spills);
  if (fit.most) add(fields, group, "occupancy", json_sprintf("%u of %u", fit.waves, fit.most));
}

static void add_options(json_t *fields, const char *const *option) {
  for (; *option; option++) {
    // The two halves of these mean nothing apart.
    const bool paired = option[1] && (!strcmp(*option, "-mllvm") || !strcmp(*option, "-Xclang") ||
                                      !strcmp(*option, "-include"));
    json_t *whole = json_sprintf("%s%s%s", *option, paired ? " " : "", paired ? option[1] : "");
    option += paired;
    add(fields, "option", whole ? json_string_value(whole) : "?", json_string("given"));
    json_decref(whole);
  }
}

// There can be hundreds of system headers, so they share a row.
static void add_files(json_t *fields, const kiln_sources *sources) {
  size_t of_system = 0;
  unsigned mixed = 0;
  for (size_t i = 0; i < sources->count; i++) {
    const kiln_source *file = &sources->files[i];
    if (*file->name != '/') {
      add(fields, i ? "header" : "", i ? file->name : "source",
          json_sprintf("%.*s", SHORT_HASH, file->hash));
    } else {
      of_system++;
      mixed += (unsigned)strtoul(strchr(file->hash, '\0') - 2 * sizeof mixed, nullptr, 16);
    }
  }
  if (of_system) add(fields, "", "system headers", json_sprintf("%zu, %08x", of_system, mixed));
}

static json_t *fields_of(const kiln_code *code, const kiln_sources *sources, bool by_name) {
  const kiln_entry *entry = code->entry;
  json_t *fields = json_object(), *params = json_of_params(entry->params), *value = nullptr;
  const char *name = nullptr;
  add(fields, "", "kernel", json_of_text(entry->kernel));
  add(fields, "", "target", json_of_text(entry->target));
  if (dialect_name(code)) add(fields, "", "dialect", json_string(dialect_name(code)));
  add(fields, "", "toolchain", json_sprintf("%.*s", SHORT_HASH, entry->toolchain));
  json_object_foreach(params, name, value) add(fields, "parameter", name, json_incref(value));
  json_decref(params);
  add_options(fields, code->options);
  add_files(fields, sources);
  add_number(fields, "", "size", code->size);
  add_number(fields, "", "calls", code->calls);
  for (size_t i = 0; i < code->kernel_count; i++)
    add_kernel(fields, by_name ? code->kernels[i]->name : "", code, code->kernels[i]);
  return fields;
}

static void add_row(json_t *rows, const char *field, json_t *const *sides) {
  json_t *a = json_object_get(sides[0], field), *b = json_object_get(sides[1], field);
  const bool differs = !json_equal(a, b);
  // These can run to hundreds.
  if (differs || (strncmp(field, "option ", 7) != 0 && strncmp(field, "header ", 7) != 0))
    json_array_append_new(
        rows, json_pack("{ss sO? sO? sb}", "field", field, "a", a, "b", b, "differs", differs));
}

static json_t *rows_of(json_t *const *sides) {
  json_t *rows = json_array(), *value = nullptr;
  const char *field = nullptr;
  json_object_foreach(sides[0], field, value) add_row(rows, field, sides);
  json_object_foreach(sides[1], field, value)
    if (!json_object_get(sides[0], field)) add_row(rows, field, sides);
  return rows;
}

static const char *cell(const json_t *row, const char *column) {
  const char *text = json_string_value(json_object_get(row, column));
  return text ? text : "-";
}

static int width_of(const json_t *rows, const char *column) {
  size_t widest = SHORT_HASH;
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const size_t size = strnlen(cell(json_array_get(rows, i), column), WIDEST_COLUMN);
    if (size > widest) widest = size;
  }
  return (int)widest;
}

static void print_rows(const json_t *rows, const kiln_code *const *codes, bool same_code) {
  const int fields = width_of(rows, "field"), values = width_of(rows, "a");
  printf("  %-*s  %-*.*s  %.*s\n", fields, "key", values, SHORT_HASH, codes[0]->entry->key,
         SHORT_HASH, codes[1]->entry->key);
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    fputs(json_is_true(json_object_get(row, "differs")) ? "* " : "  ", stdout);
    print_cell(cell(row, "field"), fields);
    print_cell(cell(row, "a"), values);
    print_text(stdout, cell(row, "b"));
    putchar('\n');
  }
  puts(same_code ? "They have the same code object." : "Their code objects differ.");
}

static void compare(const command *call, const kiln_code *const *codes,
                    const kiln_sources *const *sources) {
  const bool by_name = codes[0]->kernel_count > 1 || codes[1]->kernel_count > 1;
  json_t *const sides[] = {fields_of(codes[0], sources[0], by_name),
                           fields_of(codes[1], sources[1], by_name)};
  json_t *rows = rows_of(sides);
  const bool same_code = codes[0]->size == codes[1]->size &&
                         memcmp(codes[0]->data, codes[1]->data, codes[0]->size) == 0;
  if (call->json)
    print_json(json_pack("{so so sb sO}", "a", json_of_code(codes[0]), "b", json_of_code(codes[1]),
                         "same_code", same_code, "rows", rows));
  else
    print_rows(rows, codes, same_code);
  json_decref(rows);
  json_decref(sides[0]);
  json_decref(sides[1]);
}

int run_diff(command *call) {
  parse_arguments(call, (const flag[]){INSPECT_PACK_FLAG(call), {}});
  kiln_error *error = nullptr;
  const kiln_code *codes[2];
  const kiln_sources *sources[2];
  call->k = kiln_open(&call->options, &error);
  for (int i = 0; i < 2; i++) {
    codes[i] = kiln_find(call->k, call->operands[i], &error);
    sources[i] = kiln_get_sources(call->k, codes[i], &error);
  }
  if (!error) compare(call, codes, sources);
  for (int i = 0; i < 2; i++) {
    kiln_sources_free(sources[i]);
    kiln_code_free(codes[i]);
  }
  return error ? fail_with(call, &error) : EXIT_OK;
}
