#include "cli.h"

#include <inttypes.h>

static bool count_target(void *user, const kiln_entry *entry) {
  const json_int_t before = json_integer_value(json_object_get(user, entry->target));
  json_object_set_new(user, entry->target, json_integer(before + 1));
  return true;
}

static void print_count(const char *label, uint64_t count, uint64_t bytes) {
  print_label(label);
  printf("%" PRIu64 " (", count);
  print_size(bytes);
  puts(")");
}

static void print_stats(const kiln_stats *stats, json_t *targets) {
  print_field("cache", stats->cache_file);
  print_label("size");
  print_size(stats->file_bytes);
  putchar('\n');
  print_count("entries", stats->entries, stats->code_bytes);
  for (void *each = json_object_iter(targets); each; each = json_object_iter_next(targets, each)) {
    print_label("");
    printf("%lld for ", json_integer_value(json_object_iter_value(each)));
    print_text(stdout, json_object_iter_key(each));
    putchar('\n');
  }
  print_count("preludes", stats->preludes, stats->prelude_bytes);
  print_label("compile time");
  printf("%.1f s\n", stats->compile_seconds);
}

int run_stats(command *call) {
  parse_arguments(call, (const flag[]){{0}});
  kiln_error *error = NULL;
  kiln_stats stats = {.struct_size = sizeof stats};
  json_t *targets = json_object();
  call->k = kiln_open(&call->options, &error);
  kiln_get_stats(call->k, &stats, &error);
  kiln_list(call->k, count_target, targets, &error);
  if (!error && !call->json) print_stats(&stats, targets);
  if (!error && call->json)
    print_json(json_pack("{so sI sI sI sO sI sI sf}", "cache_file", json_of_text(stats.cache_file),
                         "file_bytes", (json_int_t)stats.file_bytes, "entries",
                         (json_int_t)stats.entries, "code_bytes", (json_int_t)stats.code_bytes,
                         "targets", targets, "preludes", (json_int_t)stats.preludes,
                         "prelude_bytes", (json_int_t)stats.prelude_bytes, "compile_seconds",
                         stats.compile_seconds));
  json_decref(targets);
  return error ? fail_with(call, &error) : EXIT_OK;
}
