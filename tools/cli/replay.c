#include "cli.h"

typedef struct choice {
  kiln_filter filter;
  const char *pack;
} choice;

static kiln_counts replay(kiln *k, const kiln_prewarm_options *options, const void *user,
                          kiln_error **error) {
  const choice *chosen = user;
  return kiln_replay(k, &chosen->filter, chosen->pack, options, error);
}

int run_replay(command *call) {
  many_flags given = {.options = {sizeof given.options}};
  choice chosen = {};
  parse_filter_naming_target(
      call, "--from-target",
      (const flag[]){{"from", 0, FLAG_TEXT, &chosen.pack, "PACK",
                      "From this pack, whose options may run code, rather than the cache"},
                     {"target", 't', FLAG_LIST, &given.targets, "ID",
                      "Compile for this, not each entry's own; repeat for more"},
                     MANY_FLAGS(call, given),
                     {}},
      &chosen.filter);
  chosen.filter.key = call->operands[0];
  return run_with_progress(call, &given, replay, &chosen);
}
