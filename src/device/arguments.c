#include "base/buffer.h"
#include "device/function.h"

static const char *const type_names[] = {nullptr, "int8",  "int16", "int32",
                                         "int64", "float", "double"};

static inline bool fits(const wanted_arg *wanted, const kiln_arg *given) {
  if (given->size != wanted->size) return false;
  // AMD's metadata calls a struct a pointer if it holds nothing else.
  if (given->is_pointer != wanted->is_pointer)
    return wanted->may_be_either || (!wanted->type_name && !given->is_pointer && !given->type);
  // A pointer to void or to a struct may hold anything.
  return !wanted->type || given->type == wanted->type || (given->is_pointer && !given->type);
}

static void describe(buffer *out, const char *type_name, bool is_pointer, uint32_t size) {
  if (type_name)
    buffer_format(out, "%s%s", type_name, is_pointer ? " *" : "");
  else if (is_pointer)
    buffer_add_text(out, "pointer");
  else
    buffer_format(out, "%u-byte value", size);
}

static void describe_both(buffer *out, const function *self, const kiln_arg *args) {
  buffer_add_text(out, "\n  wants (");
  EACH(wanted, self->args) {
    if (wanted != self->args.items) buffer_add_text(out, ", ");
    describe(out, wanted->type_name, wanted->is_pointer, wanted->size);
    if (*wanted->name)
      buffer_format(out, "%s%s", wanted->is_pointer && wanted->type_name ? "" : " ", wanted->name);
  }
  buffer_add_text(out, ")\n  got   (");
  for (const kiln_arg *given = args; given->value; given++) {
    if (given != args) buffer_add_text(out, ", ");
    describe(out, given->type < COUNT_OF(type_names) ? type_names[given->type] : nullptr,
             given->is_pointer, given->size);
  }
  buffer_add_text(out, ")");
}

[[gnu::cold, gnu::noinline]] static bool reject(const function *self, const kiln_arg *args,
                                                size_t at, kiln_error **error) {
  size_t count = 0;
  while (args[count].value) count++;
  buffer both = {};
  describe_both(&both, self, args);
  if (count != self->args.count)
    error_set(error, KILN_ERROR_INPUT, "it takes %zu arguments, not %zu%s", self->args.count, count,
              buffer_text(&both));
  else
    error_set(error, KILN_ERROR_INPUT, "argument %zu does not fit%s", at + 1, buffer_text(&both));
  buffer_free(&both);
  return false;
}

bool function_check_arguments(const function *self, const kiln_arg *args, void **values,
                              kiln_error **error) {
  static const kiln_arg none = {};
  if (!args) args = &none;
  for (size_t i = 0; i < self->args.count; i++) {
    if (!args[i].value || !fits(&self->args.items[i], &args[i]))
      return reject(self, args, i, error);
    values[i] = (void *)args[i].value;
  }
  return !args[self->args.count].value || reject(self, args, self->args.count, error);
}
