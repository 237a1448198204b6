#include "progress_bar.h"
#include "supervisor.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_ROWS = 12, MOST_VALUES = 1024 };
constexpr double USUAL_HANG_SECONDS = 30;

typedef struct tuning_run {
  command *call;
  kiln_tune_options options;
  list sizes;
  int device;
  size_t rows;
  bool csv;
  supervised *shared;
  progress_bar bar;
  bool has_faulted;
  size_t searches;
  json_t *results;
} tuning_run;

static bool on_progress(void *user, const kiln_tune_progress *progress) {
  tuning_run *state = user;
  if (progress->running) snprintf(state->shared->running, VARIANT_SIZE, "%s", progress->running);
  state->shared->running_since = progress->running ? seconds_now() : 0;
  state->has_faulted |=
      progress->ended && progress->ended->outcome == KILN_OUTCOME_FAULTED &&
      !(state->options.culprit && !strcmp(state->options.culprit, progress->ended->variant));
  progress_bar_update(&state->bar, &(kiln_counts){progress->total, progress->done});
  return true;
}

// What this search has had in earlier processes counts.
static kiln_tune_options options_for_next(tuning_run *state, const char *kernel) {
  supervised *shared = state->shared;
  kiln_tune_options options = state->options;
  const size_t index = state->searches++;
  if (index == shared->searches_begun) {
    shared->searches_begun++;
    shared->search_began = seconds_now();
    *shared->culprit = '\0';
  } else {
    options.again = false;
  }
  const double left = options.budget_seconds - (seconds_now() - shared->search_began);
  if (index < shared->searches_ended || (options.budget_seconds > 0 && left <= 0))
    options.budget_seconds = 1e-9;
  else if (options.budget_seconds > 0)
    options.budget_seconds = left;
  options.kernel = kernel;
  options.culprit = state->options.culprit =
      index == shared->searches_ended && *shared->culprit ? shared->culprit : nullptr;
  options.culprit_reason = shared->culprit_reason;
  return options;
}

static void search(tuning_run *state, const char *kernel, const char *size, kiln_error **error) {
  const char *values[MOST_VALUES + 1] = {};
  char *text = strdup(size), *rest = nullptr;
  for (size_t i = 0;
       text && i < MOST_VALUES && (values[i] = strtok_r(i ? nullptr : text, ",", &rest)); i++)
    values[i] += strspn(values[i], " ");
  kiln_tune_options options = options_for_next(state, kernel);
  const bool is_news = state->searches > state->shared->searches_ended;
  options.values = values;
  state->bar = progress_bar_start();
  const kiln_tuning *tuning = kiln_tune(state->call->k, &options, error);
  state->shared->running_since = 0;
  progress_bar_erase(&state->bar);
  free(text);
  if (is_news && (tuning || kiln_error_status(*error) == KILN_ERROR_INPUT))
    state->shared->searches_ended = state->searches;
  if (!tuning) return;
  json_t *result = json_of_tuning(kernel, tuning);
  if (is_news && !state->call->json && !state->csv) print_tuning_chart(result, state->rows);
  fflush(stdout);
  json_array_append_new(state->results, result);
  kiln_tuning_free(tuning);
}

static void search_sizes(tuning_run *state, const char *kernel, const char *const *sizes,
                         kiln_error **error) {
  if (state->sizes.count) sizes = state->sizes.items;
  if (!*sizes) search(state, kernel, "", error);
  for (; *sizes && !*error; sizes++) search(state, kernel, *sizes, error);
}

// Of a whole manifest, a kernel that is not for this device or lacks args is passed over.
static void search_kernels(tuning_run *state, kiln_error **error) {
  const char *wanted = state->call->operands[1], *name = nullptr, *const *sizes = nullptr;
  for (size_t i = 0; !*error && (name = kiln_tunable_kernel(state->call->k, i, &sizes)); i++) {
    if (!wanted || !strcmp(wanted, name)) search_sizes(state, name, sizes, error);
    if (wanted || kiln_error_status(*error) != KILN_ERROR_INPUT) continue;
    print_list(
        stderr,
        KILN_LIST("kiln: warning: ", name, " is passed over: ", kiln_error_text(*error), "\n"), "");
    kiln_error_clear(error);
  }
  // The library says what is wrong with the name.
  if (wanted && !*error && !state->searches) search(state, wanted, "", error);
}

static int work(void *user, supervised *shared) {
  tuning_run *state = user;
  command *call = state->call;
  kiln_error *error = nullptr;
  state->shared = shared;
  state->results = json_array();
  call->k = kiln_open(&call->options, &error);
  kiln_use_device(call->k, state->device, &error);
  search_kernels(state, &error);
  shared->wants_new_process = state->has_faulted && kiln_error_status(error) == KILN_ERROR_DEVICE;
  int status = EXIT_OK;
  if (shared->wants_new_process)
    kiln_error_clear(&error);
  else if (error)
    status = fail_with(call, &error);
  else if (!json_array_size(state->results))
    status = fail(call, EXIT_USAGE, "%s has no kernel that can be tuned so", call->operands[0]);
  else if (call->json)
    print_json(json_incref(state->results));
  else if (state->csv)
    print_tunings_as_csv(state->results);
  json_decref(state->results);
  return status;
}

int run_tune(command *call) {
  tuning_run state = {call, *KILN_TUNE(.on_progress = on_progress, .user = &state)};
  list params;
  const char *budget = nullptr, *tolerance = nullptr, *hang = nullptr, *device = nullptr,
             *jobs = nullptr, *rows = nullptr;
  parse_arguments(
      call,
      (const flag[]){
          {"param", 'D', FLAG_LIST, &params, "NAME=VALUE",
           "A parameter; one of 'tune' narrows the search"},
          {"size", 's', FLAG_LIST, &state.sizes, "NAME=N,...",
           "A problem's scalars; repeat for more problems"},
          {"budget", 0, FLAG_TEXT, &budget, "SECONDS",
           "For each search (default: none up to 512 variants, else 60)"},
          {"tolerance", 0, FLAG_TEXT, &tolerance, "FRACTION",
           "By which outputs may differ from the default's"},
          {"again", 0, FLAG_SWITCH, &state.options.again, nullptr,
           "Discard earlier results for these problems"},
          {"hang-timeout", 0, FLAG_TEXT, &hang, "SECONDS",
           "The longest that a launch may take (default 30)"},
          {"device", 0, FLAG_TEXT, &device, "N", "The device to use (default 0)"},
          {"jobs", 'j', FLAG_TEXT, &jobs, "N", "Compilers at once (default: the usable CPUs)"},
          {"top", 'n', FLAG_TEXT, &rows, "N", "Variants in the chart (default 12)"},
          {"csv", 0, FLAG_SWITCH, &state.csv, nullptr, "Print every variant as CSV"},
          TARGET_RULES_FLAG(call),
          {}});
  if (state.csv && call->json) return fail(call, EXIT_USAGE, "give --csv or --json, not both");
  call->options.manifest = call->operands[0];
  call->options.workers = (unsigned)parse_positive(call, "--jobs", jobs, true);
  // Each variant is loaded once, and the finalists twice.
  call->options.kernel_limit = 64;
  state.options.params = params.items;
  state.options.budget_seconds = parse_positive(call, "--budget", budget, false);
  state.options.tolerance = parse_positive(call, "--tolerance", tolerance, false);
  state.device = parse_device(call, device);
  state.rows = rows ? (size_t)parse_positive(call, "--top", rows, true) : USUAL_ROWS;
  return supervise(call,
                   hang ? parse_positive(call, "--hang-timeout", hang, false) : USUAL_HANG_SECONDS,
                   work, &state);
}
