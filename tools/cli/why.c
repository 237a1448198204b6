#include "cli.h"

static json_t *json_of_explanation(const kiln_explanation *answer) {
  json_t *differences = json_array(), *packs = json_array();
  for (size_t i = 0; i < answer->pack_count; i++)
    json_array_append_new(packs, json_of_explanation(answer->packs[i]));
  for (size_t i = 0; i < answer->difference_count; i++) {
    const kiln_difference *each = &answer->differences[i];
    json_array_append_new(differences,
                          json_pack("{ss so so so}", "cause", kiln_cause_name(each->cause), "name",
                                    json_of_text(each->name), "was", json_of_text(each->was), "now",
                                    json_of_text(each->now)));
  }
  return json_pack("{sb so ss? so so so so}", "hit", answer->hit, "problem",
                   json_of_text(answer->problem), "cause",
                   answer->hit ? nullptr : kiln_cause_name(answer->cause), "entry",
                   answer->entry ? json_of_entry(answer->entry) : json_null(), "differences",
                   differences, "pack", json_of_text(answer->pack), "packs", packs);
}

static void print_difference(const kiln_difference *each) {
  fputs("  ", stdout);
  print_list(stdout, KILN_LIST(kiln_cause_name(each->cause), *each->name ? each->name : nullptr),
             " ");
  const bool has_value =
      each->cause == KILN_CAUSE_PARAMETER || each->cause == KILN_CAUSE_ENVIRONMENT;
  if (each->was && each->now)
    print_list(stdout, KILN_LIST(": was ", each->was, ", is now ", each->now), "");
  else
    print_list(stdout,
               KILN_LIST(each->now ? ": is new" : ": is gone",
                         has_value ? each->now ? ", as " : ", and was " : nullptr,
                         each->now ? each->now : each->was),
               "");
  putchar('\n');
}

static void print_as_text(const kiln_explanation *answer) {
  if (answer->pack) print_list(stdout, KILN_LIST("pack ", answer->pack, ": "), "");
  if (answer->problem) {
    print_list(stdout, KILN_LIST("miss: ", answer->problem, "\n"), "");
    return;
  }
  if (!answer->entry) {
    puts("miss: no entry has this kernel's name or this source");
    return;
  }
  printf("%s %.12s (", answer->hit ? "hit:" : "miss: the nearest entry is", answer->entry->key);
  print_list(stdout, KILN_LIST(answer->entry->kernel, answer->entry->target), " for ");
  puts(")");
  for (size_t i = 0; i < answer->difference_count; i++) print_difference(&answer->differences[i]);
}

int run_why(command *call) {
  kiln_request request;
  parse_request(call, &request);
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  const kiln_explanation *answer = kiln_why(call->k, &request, &error);
  if (!answer) return fail_with(call, &error);
  if (call->json)
    print_json(json_of_explanation(answer));
  else
    print_as_text(answer);
  for (size_t i = 0; !call->json && i < answer->pack_count; i++) print_as_text(answer->packs[i]);
  kiln_explanation_free(answer);
  return EXIT_OK;
}
