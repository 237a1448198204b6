// What prewarm and replay share: progress, failures, the summary and interruptions.
#include "cli.h"
#include "progress_bar.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct prewarming {
  const command *call;
  progress_bar bar;
  json_t *failures, *missing;
  json_t *logs_shown; // a sweep tends to fail the same way many times
} prewarming;

static volatile sig_atomic_t interruption;

static void note_interruption(int number) { interruption = number; }

// A second signal ends the tool at once, which loses nothing either.
static void catch_interruptions(void) {
  const int numbers[] = {SIGINT, SIGTERM};
  const struct sigaction once = {.sa_handler = note_interruption,
                                 .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &once, nullptr);
}

static json_t *json_of_variant(const kiln_progress *progress) {
  return json_pack("{so so so}", "kernel", json_of_text(progress->kernel), "target",
                   json_of_text(progress->target), "params", json_of_params(progress->params));
}

static void print_variant(FILE *stream, const char *verdict, const kiln_progress *progress) {
  fputs(verdict, stream);
  print_list(stream, KILN_LIST(progress->kernel, progress->target), " ");
  if (*progress->params) fputc(' ', stream);
  print_list(stream, progress->params, " ");
  fputc('\n', stream);
}

static void report_failure(prewarming *state, const kiln_progress *progress) {
  const char *log = kiln_error_log(progress->error);
  print_variant(stderr, "failed: ", progress);
  if (*log && json_object_get(state->logs_shown, log))
    fputs("(with the same log as above)", stderr);
  else
    print_text(stderr, kiln_error_text(progress->error));
  fputc('\n', stderr);
  json_object_set_new_nocheck(state->logs_shown, log, json_true());
  if (!state->call->json) return;
  json_t *failure = json_of_variant(progress);
  json_object_update_new(failure, json_of_error(progress->error));
  json_array_append_new(state->failures, failure);
}

static unsigned count_spills(const kiln_code *code) {
  unsigned spills = 0;
  for (size_t i = 0; code && i < code->entry_count; i++) spills += code->entries[i]->spills;
  return spills;
}

static bool on_progress(void *user, const kiln_progress *progress) {
  prewarming *state = user;
  const bool missing = progress->kernel && !progress->code && !progress->error;
  const unsigned spills = count_spills(progress->code);
  if (progress->error || missing || spills) progress_bar_erase(&state->bar);
  if (progress->error) report_failure(state, progress);
  if (spills) {
    fprintf(stderr, "%u spills: ", spills);
    print_variant(stderr, "", progress);
  }
  if (missing && state->call->json)
    json_array_append_new(state->missing, json_of_variant(progress));
  if (missing && !state->call->json) print_variant(stdout, "would compile: ", progress);
  progress_bar_update(&state->bar, &progress->counts);
  return !interruption;
}

static void print_summary(const prewarming *state, const kiln_counts *counts, bool dry_run) {
  const double seconds = progress_bar_elapsed(&state->bar);
  if (state->call->json) {
    print_json(json_pack("{sI sI sI sI sO sO sb sf}", "total", (json_int_t)counts->total,
                         "compiled", (json_int_t)counts->compiled, "cached",
                         (json_int_t)counts->cached, "failed", (json_int_t)counts->failed,
                         "failures", state->failures, "missing", state->missing, "interrupted",
                         interruption != 0, "seconds", seconds));
    return;
  }
  printf("%zu variant%s: %zu %s, %zu cached, %zu failed, in %.2f s\n", counts->total,
         counts->total == 1 ? "" : "s", dry_run ? counts->missing : counts->compiled,
         dry_run ? "to compile" : "compiled", counts->cached, counts->failed, seconds);
  if (interruption) puts("Interrupted. Run the same command to go on from here.");
}

// A shell stops its script only for a command that the signal ended.
static void end_by_interruption(command *call) {
  fflush(stdout);
  kiln_close(call->k);
  call->k = nullptr;
  raise(interruption);
}

int run_with_progress(command *call, const many_flags *given, compile_many *run, const void *user) {
  kiln_prewarm_options options = given->options;
  call->options.workers = (unsigned)parse_positive(call, "--jobs", given->jobs, true);
  options.timeout_seconds = parse_positive(call, "--timeout", given->timeout, false);
  options.targets = given->targets.items;
  if (options.pack_sources && !options.pack)
    return fail(call, EXIT_USAGE, "--sources goes with --pack");
  // No entry is asked for twice, so none is worth holding in memory.
  call->options.memory_limit = 1;
  options.on_progress = on_progress;
  prewarming state = {call, progress_bar_start(), json_array(), json_array(), json_object()};
  kiln_error *error = nullptr;
  catch_interruptions();
  call->k = kiln_open(&call->options, &error);
  options.user = &state;
  const kiln_counts counts = run(call->k, &options, user, &error);
  progress_bar_erase(&state.bar);
  if (kiln_error_status(error) == KILN_ERROR_CANCELLED) kiln_error_clear(&error);
  if (!error) print_summary(&state, &counts, options.dry_run);
  if (options.pack && counts.failed)
    fputs("kiln: the pack is not written, since it would not be whole\n", stderr);
  json_decref(state.failures);
  json_decref(state.missing);
  json_decref(state.logs_shown);
  const int status = error ? fail_with(call, &error) : counts.failed ? EXIT_FAILED : EXIT_OK;
  if (interruption) end_by_interruption(call);
  return status;
}
