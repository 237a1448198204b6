#include "cli.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool would_overwrite_input(const command *call, const kiln_code *code, const char *output) {
  for (const char *const *file = code->files; *file; file++)
    if (is_same_file(*file, output)) return true;
  return is_same_file(call->operands[0], output);
}

static void warn_of_spills(const kiln_code *code) {
  for (size_t i = 0; i < code->kernel_count; i++) {
    if (!code->kernels[i]->spills) continue;
    fprintf(stderr, "kiln: warning: %u spills in ", code->kernels[i]->spills);
    print_text(stderr, code->kernels[i]->name);
    fputc('\n', stderr);
  }
}

static void print_outcome(const command *call, const kiln_code *code) {
  warn_of_spills(code);
  if (call->json) {
    json_t *value = json_of_code(code);
    json_object_set_new(value, "not_stored", json_of_text(code->not_stored));
    print_json(value);
    return;
  }
  print_text(stderr, code->log);
  printf("%s %.12s for %s, %zu bytes%s\n",
         (const char *const[]){"compiled", "cached", "cached",
                               "from a pack:", "from the remote:"}[code->origin],
         code->entry->key, code->entry->target, code->size,
         code->dialect == KILN_DIALECT_STANDARD ? ", standard dialect" : "");
  for (size_t i = 0; i < code->kernel_count; i++) {
    fputs("  ", stdout);
    print_kernel(code->kernels[i]);
  }
  if (!code->kernel_count) puts("  no kernels; name a template's instance with --entry");
  if (code->not_stored) print_field("  not kept:", code->not_stored);
}

int run_compile(command *call) {
  kiln_request request;
  const char *output = parse_request(call, &request);
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  const kiln_code *code = kiln_compile(call->k, &request, &error);
  if (!code) return fail_with(call, &error);
  const int status = output && would_overwrite_input(call, code, output)
                         ? fail(call, EXIT_USAGE, "-o %s would overwrite a source", output)
                         : write_code(call, code, output);
  if (status == EXIT_OK) print_outcome(call, code);
  kiln_code_free(code);
  return status;
}
