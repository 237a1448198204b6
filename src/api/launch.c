// The public calls on a kernel.
#include "api/launch.h"

#include "api/handle.h"

bool kernel_report(const kiln_kernel *kernel, kiln_error *cause, kiln_error **error) {
  if (!cause) return true;
  error_add_context(&cause, "%s", kernel->function.kernel->name);
  error_move(error, cause);
  return false;
}

static int64_t integer_at(const void *value, const wanted_arg *arg) {
  int64_t number = 0;
  // The usual sizes are spelt out so that these are plain loads.
  if (arg->size == sizeof(int32_t))
    memcpy(&number, value, sizeof(int32_t));
  else
    memcpy(&number, value, arg->size);
  const unsigned spare_bits = 64 - CHAR_BIT * arg->size;
  return *arg->type_name == 'u' ? number : (int64_t)((uint64_t)number << spare_bits) >> spare_bits;
}

void kernel_read_integers(const kiln_kernel *kernel, void *const *values, int64_t *numbers) {
  for (size_t i = 0; i < kernel->names.arguments.count; i++)
    if (*kernel->names.arguments.items[i])
      numbers[i] = integer_at(values[i], &kernel->function.args.items[i]);
}

static inline bool fill_from_manifest(const kiln_kernel *kernel, void *const *values,
                                      kiln_launch_options *how, kiln_error **error) {
  int64_t numbers[ARGUMENT_LIMIT], shared = 0;
  kernel_read_integers(kernel, values, numbers);
  if (!how->shared_bytes && kernel->shared.count) {
    if (!expression_run(kernel->shared.items, numbers, &shared, error)) return false;
    how->shared_bytes = (size_t)shared;
  }
  if (extents_given(how->items) || extents_given(how->blocks)) return true;
  if (kernel->items.count) return launch_spec_extents(kernel->items, numbers, how->items, error);
  if (kernel->grid.count) return launch_spec_extents(kernel->grid, numbers, how->blocks, error);
  return FAIL(
      error, KILN_ERROR_INPUT,
      "the grid is zero or not given; set items or blocks, or the manifest's items or grid");
}

// Apart, so that a launch that needs none of this does not pay for its stack.
[[gnu::noinline]] static bool complete_and_launch(const kiln_kernel *kernel,
                                                  const kiln_launch_options *options, void **values,
                                                  kiln_error **error) {
  kiln_launch_options how = kernel->function.usual;
  return (!options ||
          handle_copy_struct(&how, sizeof how, options, "kiln_launch_options", error)) &&
         fill_from_manifest(kernel, values, &how, error) &&
         function_launch(&kernel->function, &how, values, error);
}

bool kernel_launch(const kiln_kernel *kernel, const kiln_launch_options *how, const kiln_arg *args,
                   kiln_error **error) {
  void *values[ARGUMENT_LIMIT];
  if (!function_check_arguments(&kernel->function, args, values, error)) return false;
  const bool complete = how && how->struct_size == sizeof *how && !kernel->shared.count &&
                        (extents_given(how->items) || extents_given(how->blocks));
  return complete ? function_launch(&kernel->function, how, values, error)
                  : complete_and_launch(kernel, how, values, error);
}

bool kiln_launch(const kiln_kernel *kernel, const kiln_launch_options *options,
                 const kiln_arg *args, kiln_error **error) {
  kiln_error *cause = nullptr;
  return kernel_is_usable(kernel, error) &&
         (kernel_launch(kernel, options, args, &cause) || kernel_report(kernel, cause, error));
}

void *kiln_kernel_global(const kiln_kernel *kernel, const char *symbol, size_t *size,
                         kiln_error **error) {
  if (!kernel_is_usable(kernel, error)) return nullptr;
  const gpu *device = kernel->function.device;
  kiln_error *cause = nullptr;
  void *address = nullptr;
  size_t found_size = 0;
  if (gpu_check_current(device, &cause) &&
      (!symbol ||
       device->api->find_global(&address, &found_size, kernel->function.module, symbol) != 0))
    error_set(&cause, KILN_ERROR_NOT_FOUND,
              "its module has no variable '%s'; give the symbol of one that is not static",
              symbol ? symbol : "");
  if (size) *size = found_size;
  return kernel_report(kernel, cause, error) ? address : nullptr;
}

unsigned kiln_kernel_occupancy(const kiln_kernel *kernel, unsigned block_threads,
                               size_t shared_bytes, kiln_error **error) {
  if (!kernel_is_usable(kernel, error)) return 0;
  kiln_error *cause = nullptr;
  const unsigned blocks =
      function_occupancy(&kernel->function, block_threads, shared_bytes, &cause);
  return kernel_report(kernel, cause, error) ? blocks : 0;
}
