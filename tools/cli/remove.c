// The verbs remove and prune.
#include "cli.h"

#include <inttypes.h>

static int report(const command *call, kiln_removed removed, kiln_error **error) {
  if (*error) return fail_with(call, error);
  if (call->json) {
    print_json(json_pack("{sI sI sI}", "entries", (json_int_t)removed.entries, "preludes",
                         (json_int_t)removed.preludes, "bytes", (json_int_t)removed.bytes));
    return EXIT_OK;
  }
  printf("Removed %" PRIu64 " entr%s and %" PRIu64 " prelude%s, and freed ", removed.entries,
         removed.entries == 1 ? "y" : "ies", removed.preludes, removed.preludes == 1 ? "" : "s");
  print_size(removed.bytes);
  puts(".");
  return EXIT_OK;
}

static bool count_entry(void *user, const kiln_entry *entry) {
  (void)entry;
  return ++*(int *)user < 2;
}

int run_remove(command *call) {
  bool all = false;
  kiln_filter filter;
  const bool filtered = parse_filter(
      call, (const flag[]){{"all", 0, FLAG_SWITCH, &all, nullptr, "Every entry and prelude"}, {}},
      &filter);
  filter.key = call->operands[0];
  if ((filtered || filter.key) == all)
    return fail(call, EXIT_USAGE,
                "remove takes a key or filters, or else --all; see 'kiln remove --help'");
  kiln_error *error = nullptr;
  int matches = 0;
  call->k = kiln_open(&call->options, &error);
  if (filter.key && kiln_select(call->k, &filter, count_entry, &matches, &error) && matches != 1)
    return fail(call, matches ? EXIT_USAGE : EXIT_FAILED,
                matches ? "several keys start with %s" : "no entry's key starts with %s",
                filter.key);
  return report(call, kiln_remove(call->k, &filter, &error), &error);
}

int run_prune(command *call) {
  const char *most = nullptr;
  kiln_filter filter;
  const bool filtered =
      parse_filter(call,
                   (const flag[]){{"max-size", 0, FLAG_TEXT, &most, "SIZE",
                                   "Stop once the cache fits (default without filters: its limit)"},
                                  {}},
                   &filter);
  kiln_stats stats = {.struct_size = sizeof stats,
                      .cache_limit = parse_size(call, "--max-size", most)};
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  if (!filtered && !most) kiln_get_stats(call->k, &stats, &error);
  return report(call, kiln_prune(call->k, &filter, stats.cache_limit, &error), &error);
}
