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
         code->origin == KILN_ORIGIN_COMPILED ? "compiled" : "cached", code->entry->key,
         code->entry->target, code->size,
         code->dialect == KILN_DIALECT_STANDARD ? ", standard dialect" : "");
  for (size_t i = 0; i < code->kernel_count; i++) {
    fputs("  ", stdout);
    print_kernel(code->kernels[i]);
  }
  if (!code->kernel_count) puts("  no kernels; name a template's instance with --entry");
  if (code->not_stored) print_field("  not kept:", code->not_stored);
}

// A flag whose value may be left out then means true.
static const char *or_true(const char *text) { return text && !*text ? "true" : text; }

static const char *parse_request(command *call, kiln_request *request) {
  list params, include, entries, targets, expect;
  const char *compiler = NULL, *dialect = NULL, *wave = NULL, *inlining = NULL, *timeout = NULL;
  const char *cu_mode = NULL, *output = NULL;
  parse_arguments(
      call,
      (const flag[]){
          {"target", 't', FLAG_LIST, &targets, "ID", "Required: gfx90a, gfx90a:xnack- and so on"},
          {"param", 'D', FLAG_LIST, &params, "NAME=VALUE", "A parameter; repeat for more"},
          {"include", 'I', FLAG_LIST, &include, "DIR", "A folder of headers; repeat for more"},
          {"entry", 0, FLAG_LIST, &entries, "EXPR",
           "A kernel's name, or an instance: 'gemm<float, 32>'"},
          {"compiler", 0, FLAG_TEXT, &compiler, "NAME", "For HIP: hiprtc (default) or comgr"},
          {"dialect", 0, FLAG_TEXT, &dialect, "NAME",
           "For HIP: auto (default), hiprtc or standard"},
          {"wave", 0, FLAG_TEXT, &wave, "32|64", "The wave size (default: the target's)"},
          {"cu-mode", 0, FLAG_OPTIONAL_TEXT, &cu_mode, "false",
           "Keep each block on one compute unit"},
          {"early-inline", 0, FLAG_OPTIONAL_TEXT, &inlining, "if-needed",
           "Inline all calls; or only if some remain"},
          {"expect", 0, FLAG_LIST, &expect, "NAME=N",
           "Fail above N spills, scratch, vgprs, sgprs, lds or calls; or unless wave=N"},
          {"timeout", 0, FLAG_TEXT, &timeout, "SECONDS", "The compiler's time limit (default 600)"},
          {"output", 'o', FLAG_TEXT, &output, "FILE", "Write the code object here"},
          TARGET_RULES_FLAG(call),
          {0}});
  if (targets.count > 1)
    exit(fail(call, EXIT_USAGE, "compile takes one --target; prewarm takes several"));
  if (!targets.count)
    exit(fail(call, EXIT_USAGE,
              "compile needs a --target, such as gfx90a; 'kiln doctor' lists them"));
  *request =
      *KILN_REQUEST(.file = call->operands[0], .target = targets.items[0], .params = params.items,
                    .entries = entries.items, .include = include.items,
                    .options = (const char *const *)call->after_dashes,
                    .compiler =
                        parse_choice(call, "--compiler", compiler, KILN_LIST("hiprtc", "comgr")),
                    .dialect = parse_choice(call, "--dialect", dialect,
                                            KILN_LIST("auto", "hiprtc", "standard")),
                    .wave = 32 * parse_choice(call, "--wave", wave, KILN_LIST("32", "64")),
                    .cu_mode = parse_choice(call, "--cu-mode", or_true(cu_mode),
                                            KILN_LIST("true", "false")),
                    .early_inline = parse_choice(call, "--early-inline", or_true(inlining),
                                                 KILN_LIST("true", "false", "if-needed")),
                    .timeout_seconds = parse_positive(call, "--timeout", timeout, false),
                    .expect = expect.items);
  return output;
}

int run_compile(command *call) {
  kiln_request request;
  const char *output = parse_request(call, &request);
  kiln_error *error = NULL;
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
