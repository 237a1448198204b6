#include "cli.h"

#include <time.h>

static void print_arguments(const kiln_metadata *kernel) {
  for (size_t i = 0; i < kernel->arg_count; i++) {
    const kiln_argument *arg = &kernel->args[i];
    print_label(i ? "" : "  arguments");
    printf("%u bytes at %u, ", arg->size, arg->offset);
    print_list(stdout, KILN_LIST(arg->kind, *arg->name ? arg->name : NULL), " ");
    putchar('\n');
  }
}

static void print_details(const kiln_code *code) {
  const kiln_entry *entry = code->entry;
  const time_t created = entry->created;
  struct tm parts;
  char date[64] = "";
  if (localtime_r(&created, &parts)) strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &parts);
  print_field("key", entry->key);
  print_field("kernel", entry->kernel);
  print_field("target", entry->target);
  print_list_field("parameters", entry->params, " ");
  print_label("code");
  printf("%zu bytes, compiled on %s in %.2f s\n", code->size, date, entry->compile_seconds);
  print_field("toolchain", entry->toolchain);
  print_list_field("options", code->options, " ");
  print_list_field("headers", code->files, "\n");
  for (size_t i = 0; i < code->kernel_count; i++) {
    putchar('\n');
    print_kernel(code->kernels[i]);
    print_field("  symbol", code->kernels[i]->symbol);
    print_arguments(code->kernels[i]);
  }
  if (*code->log) putchar('\n');
  print_text(stdout, code->log);
}

int run_show(command *call) {
  const char *output = NULL;
  parse_arguments(
      call, (const flag[]){
                {"output", 'o', FLAG_TEXT, &output, "FILE", "Write the code object here"}, {0}});
  kiln_error *error = NULL;
  call->k = kiln_open(&call->options, &error);
  const kiln_code *code = kiln_find(call->k, call->operands[0], &error);
  if (!code) return fail_with(call, &error);
  const int status = write_code(call, code, output);
  if (status == EXIT_OK && call->json) print_json(json_of_code(code));
  if (status == EXIT_OK && !call->json) print_details(code);
  kiln_code_free(code);
  return status;
}
