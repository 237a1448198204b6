#include "cli.h"

#include <inttypes.h>

typedef struct verifying {
  const command *call;
  json_t *problems;
} verifying;

static void note_problem(void *user, const char *problem) {
  const verifying *state = user;
  if (state->call->json)
    json_array_append_new(state->problems, json_of_text(problem));
  else
    print_field("damaged", problem);
}

static void print_verdict(kiln_verdict verdict, bool repair, bool is_pack) {
  printf("%" PRIu64 " entries and %" PRIu64 " preludes are intact. ", verdict.entries,
         verdict.preludes);
  puts(!verdict.problems ? "Nothing is damaged."
       : is_pack         ? "Build or copy the pack again."
       : repair          ? "The rest is removed."
                         : "'kiln verify --repair' removes what is damaged.");
}

int run_verify(command *call) {
  bool repair = false;
  parse_arguments(call, (const flag[]){{"repair", 0, FLAG_SWITCH, &repair, nullptr,
                                        "Remove what is damaged, and keep the rest"},
                                       INSPECT_PACK_FLAG(call),
                                       {}});
  verifying state = {call, json_array()};
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  const kiln_verdict verdict = kiln_verify(
      call->k, KILN_VERIFY(.repair = repair, .on_problem = note_problem, .user = &state), &error);
  const bool sound = repair || !verdict.problems;
  if (!error && !call->json) print_verdict(verdict, repair, call->options.inspect_pack);
  if (!error && call->json)
    print_json(json_pack("{sb sI sI sO}", "ok", sound, "entries", (json_int_t)verdict.entries,
                         "preludes", (json_int_t)verdict.preludes, "problems", state.problems));
  json_decref(state.problems);
  return error ? fail_with(call, &error) : sound ? EXIT_OK : EXIT_FAILED;
}
