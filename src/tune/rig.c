#include "tune/rig.h"

#include "api/handle.h"
#include "tune/compare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { CHUNK_SIZE = 1 << 18 };

static const void *given_reference(const rig *self, const char *name) {
  for (const kiln_reference *each = self->options->reference; each && each->name; each++)
    if (text_equal(each->name, name)) return each->data;
  return nullptr;
}

static bool is_compared(const rig *self, const declared_arg *declared) {
  if (self->options->reference) return given_reference(self, declared->name) != nullptr;
  return !declared->is_const &&
         (!self->spec->outputs.count || strings_have(self->spec->outputs, declared->name));
}

// Inputs are saved too, since a wrong variant may write anywhere.
static void add_buffer(rig *self, const kiln_kernel *first, size_t index, kiln_error **error) {
  const declared_arg *declared = &first->spec->args.items[index];
  rig_buffer added = {declared, declared_type(declared, first->params),
                      *(void *const *)self->args[index].value};
  if (!added.address || (declared->is_const && !(declared->length && added.type.size))) return;
  added.size = inputs_buffer_size(first, declared, self->numbers, error);
  if (!*error && is_compared(self, declared) &&
      !(added.expected = arena_alloc(&self->memory, added.size)))
    error_set_no_memory(error);
  if (*error) return;
  added.whole_size = added.size + (self->made.for_checking ? INPUTS_MARGIN : 0);
  added.saved_on_host = self->api->allocate(&added.saved, added.whole_size) != 0;
  if (added.saved_on_host) added.saved = arena_alloc(&self->memory, added.whole_size);
  if (arena_check(&self->memory, error) &&
      runtime_copy(self->api, added.saved, added.address, added.whole_size, error))
    PUSH(&self->memory, self->buffers, added);
  if (!arena_check(&self->memory, error) || *error)
    if (!added.saved_on_host) self->api->deallocate(added.saved);
}

static bool check_outputs(rig *self, const kiln_kernel *first, kiln_error **error) {
  size_t largest = 0;
  for (const kiln_reference *each = self->options->reference; each && each->name; each++) {
    const declared_arg *declared = launch_spec_find(first->spec, each->name);
    if (!declared || !declared->is_pointer || declared->is_const || !each->data)
      return FAIL(error, KILN_ERROR_INPUT,
                  "the reference '%s' needs data, and the name of a buffer that the kernel writes",
                  each->name);
  }
  EACH(each, self->buffers)
    if (each->expected && each->size > largest) largest = each->size;
  if (!largest)
    return FAIL(error, KILN_ERROR_INPUT,
                "%s: args has no buffer that the kernel writes, so no variant could be checked",
                first->spec->args_place);
  self->seen = arena_alloc(&self->memory, MAX(largest, (size_t)2 * CHUNK_SIZE));
  return arena_check(&self->memory, error);
}

bool rig_open(rig *self, const kiln_kernel *first, const kiln_tune_options *options,
              kiln_error **error) {
  *self = (rig){.options = options,
                .spec = &first->key.declared->tuning,
                .api = first->function.device->api,
                .args = options->args};
  void *values[ARGUMENT_LIMIT];
  if (!first->spec->args_place)
    return FAIL(error, KILN_ERROR_INPUT, "%s: to tune it, kiln needs the manifest's args",
                first->key.declared->place);
  if (self->args && options->values)
    return FAIL(error, KILN_ERROR_INPUT, "give args or values, not both");
  if (!self->args && inputs_make(&self->made, first, options->values, true, error))
    self->args = self->made.args;
  self->numbers = arena_alloc(&self->memory, (first->spec->args.count + 1) * sizeof *self->numbers);
  if (*error || !arena_check(&self->memory, error) ||
      !function_check_arguments(&first->function, self->args, values, error) ||
      !handle_copy_struct(&self->how, sizeof self->how, options->launch, "kiln_launch_options",
                          error))
    return false;
  self->how.struct_size = sizeof self->how;
  self->how.stream = nullptr;
  kernel_read_integers(first, values, self->numbers);
  for (size_t i = 0; i < first->spec->args.count && !*error; i++) {
    if (first->spec->args.items[i].is_pointer) add_buffer(self, first, i, error);
    error_add_context(error, "%s: argument %s", first->spec->args_place,
                      first->spec->args.items[i].name);
  }
  return !*error && check_outputs(self, first, error) &&
         stopwatch_open(&self->watch, self->api, error);
}

void rig_close(rig *self, kiln_error **error) {
  kiln_error *cause = nullptr;
  char byte = 0;
  // A copy to the host waits for those before it.
  if (self->buffers.count && rig_restore(self, true, &cause))
    runtime_copy(self->api, &byte, self->buffers.items->address, 1, &cause);
  error_move(error, cause);
  EACH(each, self->buffers)
    if (!each->saved_on_host) self->api->deallocate(each->saved);
  stopwatch_close(&self->watch);
  inputs_free(&self->made);
  arena_free(&self->memory);
}

const char *rig_size(const rig *self, const kiln_kernel *first, arena *memory) {
  strings parts = {};
  for (size_t i = 0; i < first->names.arguments.count; i++)
    if (*first->names.arguments.items[i])
      PUSH(memory, parts,
           arena_format(memory, "%s=%" PRId64, first->names.arguments.items[i], self->numbers[i]));
  return strings_join(memory, parts.items, ",");
}

bool rig_restore(rig *self, bool all, kiln_error **error) {
  EACH(each, self->buffers)
    if (!*error && (all || !each->declared->is_const))
      runtime_copy(self->api, each->address, each->saved, each->whole_size, error);
  return !*error;
}

double rig_run(rig *self, const kiln_kernel *kernel, bool restore_all, kiln_error **error) {
  rig_restore(self, restore_all, error);
  return stopwatch_time(&self->watch, kernel, &self->how, self->args, error);
}

static bool has_changed(rig *self, const rig_buffer *checked, size_t from, size_t to,
                        kiln_error **error) {
  for (size_t at = from; at < to && !*error; at += CHUNK_SIZE) {
    const size_t size = MIN(to - at, CHUNK_SIZE);
    if (runtime_copy(self->api, self->seen, (char *)checked->address + at, size, error) &&
        runtime_copy(self->api, self->seen + size, (char *)checked->saved + at, size, error) &&
        memcmp(self->seen, self->seen + size, size) != 0)
      return true;
  }
  return false;
}

bool rig_take_reference(rig *self, kiln_error **error) {
  bool is_telling = self->options->reference != nullptr;
  EACH(each, self->buffers) {
    const void *given = given_reference(self, each->declared->name);
    const bytes expected = {each->expected, each->size};
    if (*error || !each->expected ||
        !runtime_copy(self->api, each->expected, given ? given : each->address, each->size, error))
      continue;
    each->scale = compare_scale(each->type, expected);
    is_telling = is_telling || (!compare_is_all_nan(each->type, expected) &&
                                has_changed(self, each, 0, each->size, error));
  }
  if (!is_telling)
    error_set(error, KILN_ERROR_INPUT,
              "on these inputs it changes no output, or gives only NaN, so a wrong variant could "
              "pass; give kiln_tune real data");
  return !*error;
}

static bool is_also_written(const rig *self, const rig_buffer *read_only) {
  EACH(each, self->buffers)
    if (!each->declared->is_const &&
        (uintptr_t)each->address < (uintptr_t)read_only->address + read_only->size &&
        (uintptr_t)read_only->address < (uintptr_t)each->address + each->size)
      return true;
  return false;
}

static const char *stray_write(rig *self, bool thoroughly, arena *memory, kiln_error **error) {
  EACH(each, self->buffers) {
    if (has_changed(self, each, each->size, each->whole_size, error))
      return arena_format(memory, "it writes past the end of %s", each->declared->name);
    if (thoroughly && each->declared->is_const && !is_also_written(self, each) &&
        has_changed(self, each, 0, each->size, error))
      return arena_format(memory, "it writes to %s, which is const", each->declared->name);
  }
  return nullptr;
}

const char *rig_check(rig *self, bool thoroughly, arena *memory, kiln_error **error) {
  const double tolerance =
      self->options->tolerance > 0 ? self->options->tolerance : self->spec->tolerance;
  EACH(each, self->buffers) {
    if (*error || !each->expected ||
        !runtime_copy(self->api, self->seen, each->address, each->size, error))
      continue;
    const size_t at = compare_elements(each->type, (bytes){each->expected, each->size}, self->seen,
                                       tolerance, each->scale);
    if (at != SIZE_MAX)
      return arena_format(memory, "%s[%zu] is %.12g, not %.12g", each->declared->name, at,
                          element_at(each->type, self->seen, at),
                          element_at(each->type, each->expected, at));
  }
  return stray_write(self, thoroughly, memory, error);
}

bool rig_fits(const rig *self, const kiln_kernel *kernel, kiln_error **error) {
  EACH(each, self->buffers)
    if (inputs_buffer_size(kernel, each->declared, self->numbers, error) > each->size)
      error_set(error, KILN_ERROR_INPUT, "it needs a longer %s than the default variant",
                each->declared->name);
  return !*error;
}
