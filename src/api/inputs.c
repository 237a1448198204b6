#include "api/inputs.h"

#include "resolve/params.h"

#include <stdckdint.h>
#include <sys/param.h>

enum { PATTERN_SIZE = 1 << 20 };

typedef union slot {
  int64_t integer; // narrower ones are its first bytes
  float single;
  double wide;
  void *address;
} slot;

static double parse_real(made_inputs *state, const char *text) {
  double value = 0;
  if (!text_to_real(text, &value))
    error_set(state->error, KILN_ERROR_INPUT, "'%s' is not a number", text);
  return value;
}

static void make_scalar(made_inputs *state, const declared_arg *declared, const wanted_arg *wanted,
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

// Reals are random in [-1, 1), and other in each buffer. Integers stay safe as indices.
static void *make_pattern(made_inputs *state, element_type element, size_t index) {
  const kiln_type type = element.type;
  void *pattern = arena_alloc(&state->memory, PATTERN_SIZE);
  unsigned short seed[3] = {(unsigned short)(1 + 7919 * index), 2, 3};
  for (size_t i = 0; pattern && state->for_checking && type_is_integer(type) && i < PATTERN_SIZE;
       i += element.size)
    ((char *)pattern)[i] = (char)(nrand48(seed) >> 30);
  for (size_t i = 0; pattern && type == KILN_TYPE_FLOAT && i < PATTERN_SIZE / sizeof(float); i++)
    ((float *)pattern)[i] = (float)(2 * erand48(seed) - 1);
  for (size_t i = 0; pattern && type == KILN_TYPE_DOUBLE && i < PATTERN_SIZE / sizeof(double); i++)
    ((double *)pattern)[i] = 2 * erand48(seed) - 1;
  // A half's sign, an exponent from 11 to 14, and its fraction.
  for (size_t i = 0; pattern && type_is_half(element) && i < PATTERN_SIZE / sizeof(uint16_t); i++)
    ((uint16_t *)pattern)[i] = (uint16_t)((nrand48(seed) & 0x8fff) + (11 << 10));
  return pattern;
}

size_t inputs_buffer_size(const kiln_kernel *kernel, const declared_arg *declared,
                          const int64_t *numbers, kiln_error **error) {
  const element_type type = declared_type(declared, kernel->params);
  const char *text = declared->length;
  uint64_t length = 0;
  size_t size = 0;
  arena memory = {};
  if (!text || !type.size)
    error_set(error, KILN_ERROR_INPUT, "declare it as 'TYPE %s[LENGTH]', with a type of numbers",
              declared->name);
  const formulas parsed =
      *error ? (formulas){}
             : launch_spec_parse(&memory, (strings){&text, 1}, &kernel->names, error);
  if (!*error) launch_spec_extents(parsed, numbers, &length, error);
  arena_free(&memory);
  return ckd_mul(&size, length, type.size) ? SIZE_MAX : size;
}

static void make_buffer(made_inputs *state, const declared_arg *declared, const int64_t *numbers,
                        slot *out) {
  const element_type type = declared_type(declared, state->kernel->params);
  size_t size = inputs_buffer_size(state->kernel, declared, numbers, state->error);
  if (state->for_checking && size <= SIZE_MAX - INPUTS_MARGIN) size += INPUTS_MARGIN;
  if (*state->error) return;
  const char *pattern = make_pattern(state, type, (size_t)(out - state->slots));
  if (!arena_check(&state->memory, state->error)) return;
  out->address = kiln_device_alloc(state->kernel->k, size, state->error);
  for (size_t done = 0; !*state->error && done < size; done += PATTERN_SIZE)
    runtime_copy(state->kernel->function.device->api, (char *)out->address + done, pattern,
                 MIN(size - done, PATTERN_SIZE), state->error);
  state->bytes += size;
}

strings inputs_check_values(const launch_spec *spec, const char *const *values, arena *memory,
                            kiln_error **error) {
  strings given = {}, scalars = {};
  EACH(declared, spec->args)
    if (!declared->is_pointer) PUSH(memory, scalars, declared->name);
  EACH_LISTED(value, values) {
    const char *name = arena_copy(memory, *value, strcspn(*value, "="));
    if (!strchr(*value, '=') || !strings_have(scalars, name))
      error_set(error, KILN_ERROR_INPUT, "'%s' is not NAME=VALUE for one of its scalars: %s",
                *value, strings_join(memory, scalars.items, ", "));
    const char **earlier = params_find(given, name, strlen(name));
    if (earlier)
      *earlier = *value;
    else
      PUSH(memory, given, *value);
  }
  return given;
}

// Buffers come second, since their lengths depend on the scalars.
static bool make_arguments(made_inputs *state, const char *const *values) {
  const kiln_kernel *kernel = state->kernel;
  const size_t count = kernel->function.args.count;
  const strings given = inputs_check_values(kernel->spec, values, &state->memory, state->error);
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

bool inputs_make(made_inputs *state, const kiln_kernel *kernel, const char *const *values,
                 bool for_checking, kiln_error **error) {
  *state = (made_inputs){kernel, .for_checking = for_checking, .error = error};
  state->slots = arena_alloc(&state->memory, kernel->function.args.count * sizeof *state->slots);
  if (!kernel->spec->args_place && kernel->function.args.count)
    return FAIL(error, KILN_ERROR_INPUT, "to make its inputs, kiln needs the manifest's args");
  return gpu_check_current(kernel->function.device, error) && make_arguments(state, values);
}

void inputs_free(made_inputs *state) {
  for (size_t i = 0; state->slots && i < state->kernel->function.args.count; i++)
    if (state->kernel->function.args.items[i].is_pointer)
      kiln_device_free(state->kernel->k, state->slots[i].address);
  arena_free(&state->memory);
}
