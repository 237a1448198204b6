#include "cli.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static void print_arguments(const kiln_metadata *kernel) {
  for (size_t i = 0; i < kernel->arg_count; i++) {
    const kiln_argument *arg = &kernel->args[i];
    print_label(i ? "" : "  arguments");
    printf("%u bytes at %u, ", arg->size, arg->offset);
    print_list(stdout, KILN_LIST(arg->kind, *arg->name ? arg->name : nullptr), " ");
    putchar('\n');
  }
}

static void print_occupancy(const kiln_code *code, const kiln_metadata *kernel) {
  const kiln_occupancy fit = kiln_estimate_occupancy(code, kernel, 0);
  if (!fit.most) return;
  print_label("  occupancy");
  printf("%u of %u waves on a SIMD%s%s", fit.waves, fit.most,
         *fit.limited_by ? ", limited by " : "", fit.limited_by);
  if (kernel->lds) printf(", with blocks of %u", kernel->max_block);
  putchar('\n');
}

static void print_files(const kiln_sources *sources) {
  size_t of_system = 0;
  for (size_t i = 0; i < sources->count; i++) {
    const bool is_system = *sources->files[i].name == '/';
    of_system += is_system;
    if (!is_system) print_field(i ? "" : "files", sources->files[i].name);
  }
  if (!of_system) return;
  print_label("");
  printf("and %zu system headers, which --json lists\n", of_system);
}

static void print_details(const kiln_code *code, const kiln_sources *sources) {
  const kiln_entry *entry = code->entry;
  const time_t created = entry->created;
  struct tm parts;
  char date[64] = "";
  if (localtime_r(&created, &parts)) strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &parts);
  print_field("key", entry->key);
  print_field("kernel", entry->kernel);
  print_field("target", entry->target);
  if (dialect_name(code)) print_field("dialect", dialect_name(code));
  print_list_field("parameters", entry->params, " ");
  print_label("code");
  printf("%zu bytes", code->size);
  if (entry->compile_seconds > 0)
    printf(", compiled on %s in %.2f s", date, entry->compile_seconds);
  putchar('\n');
  print_field("toolchain", entry->toolchain);
  print_list_field("options", code->options, " ");
  print_files(sources);
  print_label("calls");
  printf("%u functions not inlined\n", code->calls);
  for (size_t i = 0; i < code->kernel_count; i++) {
    putchar('\n');
    print_kernel(code->kernels[i]);
    print_field("  symbol", code->kernels[i]->symbol);
    print_occupancy(code, code->kernels[i]);
    print_arguments(code->kernels[i]);
  }
  if (*code->log) putchar('\n');
  print_text(stdout, code->log);
}

// A file keeps its line ends, which are not worth making visible.
static void print_source(const char *text) {
  char *copy = strdup(text), *to = copy;
  for (; copy && *text; text++)
    if (*text != '\r' || text[1] != '\n') *to++ = *text;
  if (!copy) return;
  *to = '\0';
  print_text(stdout, copy);
  free(copy);
}

typedef struct wanted_parts {
  bool source, log, disassembly;
} wanted_parts;

static void print_as_json(const kiln_code *code, const kiln_sources *sources, wanted_parts wanted,
                          const char *disassembly) {
  json_t *value = json_of_code(code);
  if (wanted.source) {
    json_t *headers = json_array();
    for (const kiln_source *file = sources->files + 1; file < sources->files + sources->count;
         file++)
      if (file->text)
        json_array_append_new(headers, json_pack("{so so}", "name", json_of_text(file->name),
                                                 "text", json_of_text(file->text)));
    json_object_update_new(value, json_pack("{so so}", "source", json_of_text(sources->files->text),
                                            "headers", headers));
  }
  if (disassembly) json_object_set_new(value, "disassembly", json_of_text(disassembly));
  print_json(value);
}

static void print_as_text(const kiln_code *code, const kiln_sources *sources, wanted_parts wanted,
                          const char *disassembly) {
  if (!wanted.source && !wanted.log && !disassembly) print_details(code, sources);
  if (wanted.source && sources->files->text) print_source(sources->files->text);
  if (wanted.log) print_text(stdout, code->log);
  if (disassembly) print_text(stdout, disassembly);
}

int run_show(command *call) {
  const char *output = nullptr;
  wanted_parts wanted = {};
  parse_arguments(
      call,
      (const flag[]){
          {"source", 0, FLAG_SWITCH, &wanted.source, nullptr,
           "Print the source as it was compiled"},
          {"log", 0, FLAG_SWITCH, &wanted.log, nullptr, "Print the compiler's log"},
          {"disassembly", 0, FLAG_SWITCH, &wanted.disassembly, nullptr, "Print the instructions"},
          {"output", 'o', FLAG_TEXT, &output, "FILE", "Write the code object here"},
          INSPECT_PACK_FLAG(call),
          {}});
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  const kiln_code *code = kiln_find(call->k, call->operands[0], &error);
  const kiln_sources *sources = kiln_get_sources(call->k, code, &error);
  char *disassembly = wanted.disassembly ? kiln_disassemble(call->k, code, &error) : nullptr;
  const int status = error ? fail_with(call, &error)
                     : wanted.source && !sources->files->text
                         ? fail(call, EXIT_FAILED,
                                "its source is not stored; a pack has sources only with --sources")
                         : write_code(call, code, output);
  if (status == EXIT_OK)
    (call->json ? print_as_json : print_as_text)(code, sources, wanted, disassembly);
  free(disassembly);
  kiln_sources_free(sources);
  kiln_code_free(code);
  return status;
}
