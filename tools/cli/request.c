// The arguments that compile and why share.
#include "cli.h"

#include <stdlib.h>

// A flag whose value may be left out then means true.
static const char *or_true(const char *text) { return text && !*text ? "true" : text; }

const char *parse_request(command *call, kiln_request *request) {
  list params, include, entries, targets, expect;
  const char *compiler = nullptr, *dialect = nullptr, *wave = nullptr, *inlining = nullptr,
             *timeout = nullptr;
  const char *cu_mode = nullptr, *output = nullptr;
  parse_arguments(
      call,
      (const flag[]){
          {"target", 't', FLAG_LIST, &targets, "ID", "Required: gfx90a, gfx90a:xnack- and so on"},
          {"param", 'D', FLAG_LIST, &params, "NAME=VALUE", "A parameter; repeat for more"},
          {"include", 'I', FLAG_LIST, &include, "DIR", "A folder of headers; repeat for more"},
          {"entry", 0, FLAG_LIST, &entries, "EXPR",
           "A kernel's name, or an instance: 'gemm<float, 32>'"},
          {"compiler", 0, FLAG_TEXT, &compiler, "NAME",
           "For HIP: hiprtc (default), comgr or verbatim"},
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
          {"manifest", 0, FLAG_TEXT, &call->options.manifest, "FILE",
           "Take FILE's kernel of that name in place of a source"},
          USE_PACKS_FLAGS(call),
          TARGET_RULES_FLAG(call),
          {}});
  if (targets.count > 1)
    exit(fail(call, EXIT_USAGE, "%s takes one --target; prewarm takes several", call->verb->name));
  if (!targets.count)
    exit(fail(call, EXIT_USAGE, "%s needs a --target, such as gfx90a; 'kiln doctor' lists them",
              call->verb->name));
  *request =
      *KILN_REQUEST(.kernel = call->options.manifest ? call->operands[0] : nullptr,
                    .file = call->options.manifest ? nullptr : call->operands[0],
                    .target = targets.items[0], .params = params.items,
                    .entries = entries.count ? entries.items : nullptr, .include = include.items,
                    .options = (const char *const *)call->after_dashes,
                    .compiler = parse_choice(call, "--compiler", compiler,
                                             KILN_LIST("hiprtc", "comgr", "verbatim")),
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
