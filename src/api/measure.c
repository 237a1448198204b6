// Times a manifest's kernel on inputs made from its declared arguments.
#include "api/launch.h"
#include "base/clock.h"
#include "resolve/params.h"

#include <locale.h>
#include <sys/param.h>

enum { WARM_UP = 2, FEWEST_ROUNDS = 3, MOST_ROUNDS = 101, PATTERN_SIZE = 1 << 20 };
static const double budget_seconds = 1;

typedef union slot {
  int64_t integer; // narrower ones are its first bytes
  float single;
  double wide;
  void *address;
} slot;

typedef struct trial {
  const kiln_kernel *kernel;
  const runtime *api;
  arena memory;
  slot *slots;
  void **values;
  kiln_arg *args;
  uint64_t bytes;
  kiln_error **error;
} trial;

static double parse_real(trial *state, const char *text) {
  // Not strtod, whose decimal point is the application's locale's.
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  char *end = (char *)text;
  const double value = plain ? strtod_l(text, &end, plain) : 0;
  if (plain) freelocale(plain);
  if (end == text || end[*end == 'f'])
    error_set(state->error, KILN_ERROR_INPUT, "'%s' is not a number", text);
  return value;
}

static void make_scalar(trial *state, const declared_arg *declared, const wanted_arg *wanted,
                        strings given, slot *out) {
  const char *const *own = params_find(given, declared->name, strlen(declared->name));
  const char *text = own ? param_value(*own) : declared->initial;
  if (!wanted->type)
    error_set(state->error, KILN_ERROR_INPUT, "kiln cannot make a %s", wanted->type_name);
  else if (!text)
    error_set(state->error, KILN_ERROR_INPUT,
              "it has no value; give one, or declare it as '%s %s = VALUE'", declared->type,
              declared->name);
  else if (wanted->type == KILN_TYPE_FLOAT)
    out->single = (float)parse_real(state, text);
  else if (wanted->type == KILN_TYPE_DOUBLE)
    out->wide = parse_real(state, text);
  else if (expression_evaluate(text, state->kernel->params, &out->integer, state->error) &&
           wanted->size < sizeof *out &&
           (out->integer < 0 ? ~out->integer : out->integer) >>
               (CHAR_BIT * wanted->size - (*wanted->type_name != 'u')))
    error_set(state->error, KILN_ERROR_INPUT, "%s does not fit in %s", text, wanted->type_name);
}

// Reals are random in [-1, 1). Anything else is zero, which is safe as an index.
static void *make_pattern(trial *state, kiln_type type) {
  void *pattern = arena_alloc(&state->memory, PATTERN_SIZE);
  unsigned short seed[3] = {1, 2, 3};
  for (size_t i = 0; pattern && type == KILN_TYPE_FLOAT && i < PATTERN_SIZE / sizeof(float); i++)
    ((float *)pattern)[i] = (float)(2 * erand48(seed) - 1);
  for (size_t i = 0; pattern && type == KILN_TYPE_DOUBLE && i < PATTERN_SIZE / sizeof(double); i++)
    ((double *)pattern)[i] = 2 * erand48(seed) - 1;
  return pattern;
}

static void make_buffer(trial *state, const declared_arg *declared, const int64_t *numbers,
                        slot *out) {
  const element_type type = declared_type(declared, state->kernel->params);
  const char *text = declared->length;
  uint64_t length = 0;
  size_t size = 0;
  if (!text || !type.size) {
    error_set(state->error, KILN_ERROR_INPUT,
              "declare it as 'TYPE %s[LENGTH]', with a type of numbers", declared->name);
    return;
  }
  const formulas parsed =
      launch_spec_parse(&state->memory, (strings){&text, 1}, &state->kernel->names, state->error);
  if (*state->error || !launch_spec_extents(parsed, numbers, &length, state->error)) return;
  if (__builtin_mul_overflow(length, type.size, &size)) size = SIZE_MAX;
  const char *pattern = make_pattern(state, type.type);
  if (!arena_check(&state->memory, state->error)) return;
  out->address = kiln_device_alloc(state->kernel->k, size, state->error);
  for (size_t done = 0; !*state->error && done < size; done += PATTERN_SIZE)
    runtime_copy(state->api, (char *)out->address + done, pattern, MIN(size - done, PATTERN_SIZE),
                 state->error);
  state->bytes += size;
}

static strings check_given(trial *state, const char *const *values) {
  strings given = {0}, scalars = {0};
  EACH(declared, state->kernel->spec->args)
    if (!declared->is_pointer) PUSH(&state->memory, scalars, declared->name);
  EACH_LISTED(value, values) {
    const char *name = arena_copy(&state->memory, *value, strcspn(*value, "="));
    if (!strchr(*value, '=') || !strings_have(scalars, name))
      error_set(state->error, KILN_ERROR_INPUT, "'%s' is not NAME=VALUE for one of its scalars: %s",
                *value, strings_join(&state->memory, scalars.items, ", "));
    const char **earlier = params_find(given, name, strlen(name));
    if (earlier)
      *earlier = *value;
    else
      PUSH(&state->memory, given, *value);
  }
  return given;
}

// Buffers come second, since their lengths depend on the scalars.
static bool make_arguments(trial *state, const char *const *values) {
  const kiln_kernel *kernel = state->kernel;
  const size_t count = kernel->function.args.count;
  const strings given = check_given(state, values);
  int64_t *numbers = arena_alloc(&state->memory, count * sizeof *numbers);
  state->values = arena_alloc(&state->memory, count * sizeof *state->values);
  state->args = arena_alloc(&state->memory, (count + 1) * sizeof *state->args);
  if (!arena_check(&state->memory, state->error)) return false;
  for (int buffers = 0; buffers < 2 && !*state->error; buffers++) {
    if (buffers) kernel_read_integers(kernel, state->values, numbers);
    for (size_t i = 0; i < count && !*state->error; i++) {
      const declared_arg *declared = &kernel->spec->args.items[i];
      const wanted_arg *wanted = &kernel->function.args.items[i];
      state->args[i] = (kiln_arg){state->values[i] = &state->slots[i], wanted->size,
                                  wanted->is_pointer, wanted->type};
      if (buffers && wanted->is_pointer) make_buffer(state, declared, numbers, &state->slots[i]);
      if (!buffers && !wanted->is_pointer)
        make_scalar(state, declared, wanted, given, &state->slots[i]);
      error_add_context(state->error, "%s: argument %s", kernel->spec->args_place, declared->name);
    }
  }
  return !*state->error;
}

static int compare_times(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static double time_launches(trial *state) {
  const runtime *api = state->api;
  void *start = NULL, *end = NULL;
  float milliseconds[WARM_UP + MOST_ROUNDS] = {0};
  size_t rounds = 0;
  int status = api->create_event(&start, 0);
  if (!status) status = api->create_event(&end, 0);
  for (const double deadline = clock_now() + budget_seconds;
       !status && rounds < COUNT_OF(milliseconds) &&
       (rounds < WARM_UP + FEWEST_ROUNDS || clock_now() < deadline);
       rounds++) {
    api->record_event(start, NULL);
    if (!kernel_launch(state->kernel, NULL, state->args, state->error)) break;
    api->record_event(end, NULL);
    if (!(status = api->await_event(end)))
      status = api->time_events(&milliseconds[rounds], start, end);
  }
  if (start) api->destroy_event(start);
  if (end) api->destroy_event(end);
  if (!runtime_check(api, status, "run it", state->error) || *state->error) return 0;
  qsort(milliseconds + WARM_UP, rounds - WARM_UP, sizeof *milliseconds, compare_times);
  return milliseconds[WARM_UP + (rounds - WARM_UP) / 2] / 1e3;
}

kiln_timing kiln_measure(const kiln_kernel *kernel, const char *const *values, kiln_error **error) {
  if (!kernel_is_usable(kernel, error)) return (kiln_timing){0};
  kiln_error *cause = NULL;
  kiln_timing timing = {0};
  trial state = {.kernel = kernel, .api = kernel->function.device->api, .error = &cause};
  state.slots = arena_alloc(&state.memory, kernel->function.args.count * sizeof *state.slots);
  if (!kernel->spec->args_place && kernel->function.args.count)
    error_set(&cause, KILN_ERROR_INPUT, "to make its inputs, kiln needs the manifest's args");
  else if (gpu_check_current(kernel->function.device, &cause) && make_arguments(&state, values))
    timing = (kiln_timing){time_launches(&state), state.bytes};
  for (size_t i = 0; state.slots && i < kernel->function.args.count; i++)
    if (kernel->function.args.items[i].is_pointer)
      kiln_device_free(kernel->k, state.slots[i].address);
  arena_free(&state.memory);
  return kernel_report(kernel, cause, error) ? timing : (kiln_timing){0};
}
