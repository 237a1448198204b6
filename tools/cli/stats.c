#include "cli.h"

#include <inttypes.h>

// Each is an object of counts.
typedef struct breakdown {
  json_t *targets, *toolchains, *hits_from, *misses, *faults;
} breakdown;

static void count_in(json_t *counts, const char *name) {
  json_object_set_new(counts, name,
                      json_integer(json_integer_value(json_object_get(counts, name)) + 1));
}

static bool count_entry(void *user, const kiln_entry *entry) {
  const breakdown *by = user;
  count_in(by->targets, entry->target);
  count_in(by->toolchains, entry->toolchain);
  return true;
}

static json_int_t sum_of(json_t *counts) {
  json_int_t sum = 0;
  for (void *each = json_object_iter(counts); each; each = json_object_iter_next(counts, each))
    sum += json_integer_value(json_object_iter_value(each));
  return sum;
}

static void print_parts(json_t *counts, const char *lead) {
  for (void *each = json_object_iter(counts); each; each = json_object_iter_next(counts, each)) {
    const json_int_t count = json_integer_value(json_object_iter_value(each));
    if (!count) continue;
    print_label("");
    printf("%lld %s", count, lead);
    print_text(stdout, json_object_iter_key(each));
    putchar('\n');
  }
}

static void print_count(const char *label, uint64_t count, uint64_t bytes) {
  print_label(label);
  printf("%" PRIu64 " (", count);
  print_size(bytes);
  puts(")");
}

static void print_usage(const kiln_usage *usage, const breakdown *by) {
  const json_int_t misses = sum_of(by->misses);
  print_label("hits");
  printf("%" PRIu64, usage->hits);
  if (usage->hits)
    printf(" (%.1f%%), which saved %.1f s",
           100 * (double)usage->hits / ((double)usage->hits + (double)misses),
           usage->saved_seconds);
  putchar('\n');
  print_parts(by->hits_from, "from ");
  print_label("misses");
  printf("%lld\n", misses);
  print_parts(by->misses, "");
  print_label("evictions");
  printf("%" PRIu64 "\n", usage->evictions);
  print_label("faults");
  printf("%lld\n", sum_of(by->faults));
  print_parts(by->faults, "");
}

static void print_stats(const kiln_stats *stats, const breakdown *by) {
  print_field("cache", stats->cache_file);
  print_label("size");
  print_size(stats->file_bytes);
  fputs(" of at most ", stdout);
  print_size(stats->cache_limit);
  putchar('\n');
  print_count("entries", stats->entries, stats->code_bytes);
  print_parts(by->targets, "for ");
  print_parts(by->toolchains, "by toolchain ");
  print_count("preludes", stats->preludes, stats->prelude_bytes);
  print_label("compile time");
  printf("%.1f s\n", stats->compile_seconds);
  print_usage(&stats->usage, by);
}

static json_t *json_of_stats(const kiln_stats *stats, const breakdown *by) {
  return json_pack(
      "{so sI sI sI sI sO sO sI sI sf sI sO sf sO sI sO}", "cache_file",
      json_of_text(stats->cache_file), "file_bytes", (json_int_t)stats->file_bytes, "limit_bytes",
      (json_int_t)stats->cache_limit, "entries", (json_int_t)stats->entries, "code_bytes",
      (json_int_t)stats->code_bytes, "targets", by->targets, "toolchains", by->toolchains,
      "preludes", (json_int_t)stats->preludes, "prelude_bytes", (json_int_t)stats->prelude_bytes,
      "compile_seconds", stats->compile_seconds, "hits", (json_int_t)stats->usage.hits, "hits_from",
      by->hits_from, "saved_seconds", stats->usage.saved_seconds, "misses", by->misses, "evictions",
      (json_int_t)stats->usage.evictions, "faults", by->faults);
}

int run_stats(command *call) {
  parse_arguments(call, (const flag[]){INSPECT_PACK_FLAG(call), {}});
  kiln_error *error = nullptr;
  kiln_stats stats = {.struct_size = sizeof stats};
  breakdown by = {json_object(), json_object(), json_object(), json_object(), json_object()};
  call->k = kiln_open(&call->options, &error);
  kiln_get_stats(call->k, &stats, &error);
  kiln_list(call->k, count_entry, &by, &error);
  json_object_update_new(by.hits_from,
                         json_pack("{sI sI}", "pack", (json_int_t)stats.usage.pack_hits, "remote",
                                   (json_int_t)stats.usage.remote_hits));
  for (kiln_cause cause = 0; kiln_cause_name(cause); cause++)
    json_object_set_new(by.misses, kiln_cause_name(cause),
                        json_integer((json_int_t)stats.usage.misses[cause]));
  for (kiln_fault fault = 0; kiln_fault_name(fault); fault++)
    json_object_set_new(by.faults, kiln_fault_name(fault),
                        json_integer((json_int_t)stats.usage.faults[fault]));
  if (!error && !call->json) print_stats(&stats, &by);
  if (!error && call->json) print_json(json_of_stats(&stats, &by));
  json_decref(json_pack("[ooooo]", by.hits_from, by.targets, by.toolchains, by.misses, by.faults));
  return error ? fail_with(call, &error) : EXIT_OK;
}
