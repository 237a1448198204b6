#include "cli.h"

#include <stdlib.h>

static void parse_shard(command *call, const char *text, kiln_prewarm_options *options) {
  char *slash = nullptr, *end = nullptr;
  const unsigned long shard = strtoul(text, &slash, 10),
                      count = *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
  if (!shard || shard > count || *end || count != (unsigned)count)
    exit(fail(call, EXIT_USAGE, "--shard takes I/N with I from 1 to N, such as 3/8, not '%s'",
              text));
  options->shard = (unsigned)shard;
  options->shard_count = (unsigned)count;
}

static kiln_counts prewarm(kiln *k, const kiln_prewarm_options *options, const void *user,
                           kiln_error **error) {
  (void)user;
  return kiln_prewarm(k, options, error);
}

int run_prewarm(command *call) {
  many_flags given = {.options = {sizeof given.options}};
  const char *shard = nullptr;
  parse_arguments(call, (const flag[]){{"target", 't', FLAG_LIST, &given.targets, "ID",
                                        "In place of the manifest's; repeat for more"},
                                       {"winners", 0, FLAG_SWITCH, &given.options.winners, nullptr,
                                        "Only what tuning has chosen, else the defaults"},
                                       {"shard", 0, FLAG_TEXT, &shard, "I/N",
                                        "Only part I of N, counted from 1"},
                                       MANY_FLAGS(call, given),
                                       {}});
  call->options.manifest = call->operands[0];
  if (shard) parse_shard(call, shard, &given.options);
  return run_with_progress(call, &given, prewarm, nullptr);
}
