// The verbs export and import.
#include "cli.h"

#include <inttypes.h>

static int report(const command *call, const char *verb_done, uint64_t count, const char *place,
                  kiln_error **error) {
  if (*error) return fail_with(call, error);
  if (call->json) {
    print_json(json_pack("{sI}", "entries", (json_int_t)count));
    return EXIT_OK;
  }
  printf("%s %" PRIu64 " entr%s to ", verb_done, count, count == 1 ? "y" : "ies");
  print_text(stdout, place);
  puts(".");
  return EXIT_OK;
}

int run_export(command *call) {
  bool sources = false;
  kiln_filter filter;
  parse_filter(call,
               (const flag[]){{"sources", 0, FLAG_SWITCH, &sources, nullptr,
                               "Put the sources in the pack too"},
                              INSPECT_PACK_FLAG(call),
                              {}},
               &filter);
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  return report(call, "Wrote", kiln_export(call->k, &filter, call->operands[0], sources, &error),
                call->operands[0], &error);
}

int run_import(command *call) {
  const char *into = nullptr;
  parse_arguments(
      call, (const flag[]){{"into", 'o', FLAG_TEXT, &into, "FILE",
                            "Add them to this pack, which need not exist, rather than the cache"},
                           {}});
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  return report(call, "Added", kiln_import(call->k, call->more_operands.items, into, &error),
                into ? into : "the cache", &error);
}
