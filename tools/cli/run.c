#include "cli.h"

static void print_timing(const command *call, const kiln_device *device, const kiln_kernel *kernel,
                         kiln_timing timing) {
  const kiln_code *code = kiln_kernel_code(kernel);
  const kiln_choice *choice = kiln_kernel_choice(kernel);
  const double bandwidth = timing.seconds > 0 ? (double)timing.bytes / timing.seconds : 0;
  if (call->json) {
    json_t *value = json_of_entry(code->entry);
    json_object_update_new(value,
                           json_pack("{so so so sf sI sf}", "tuned_for",
                                     json_of_text(choice->tuned ? choice->size : nullptr), "kernel",
                                     json_of_text(call->operands[1]), "device",
                                     json_of_device(device), "seconds", timing.seconds, "bytes",
                                     (json_int_t)timing.bytes, "bytes_per_second", bandwidth));
    print_json(value);
    return;
  }
  print_label("device");
  print_device(device);
  print_label("kernel");
  print_kernel(code->entries[0]);
  print_list_field("parameters", choice->params, " ");
  if (choice->tuned) print_field("tuned for", choice->size);
  print_label("time");
  printf("%.1f us\n", 1e6 * timing.seconds);
  print_label("bandwidth");
  printf("%.4g GB/s, over ", bandwidth / 1e9);
  print_size(timing.bytes);
  puts(" of buffers");
}

int run_run(command *call) {
  list params, values;
  const char *index = nullptr;
  parse_arguments(
      call, (const flag[]){
                {"param", 'D', FLAG_LIST, &params, "NAME=VALUE", "A parameter; repeat for more"},
                {"arg", 'a', FLAG_LIST, &values, "NAME=VALUE",
                 "A scalar argument, such as a size; repeat for more"},
                {"device", 0, FLAG_TEXT, &index, "N", "The device to use (default 0)"},
                USE_PACKS_FLAGS(call),
                TARGET_RULES_FLAG(call),
                {}});
  const int device = parse_device(call, index);
  call->options.manifest = call->operands[0];
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  kiln_use_device(call->k, device, &error);
  kiln_kernel *kernel = kiln_get(
      call->k,
      KILN_REQUEST(.kernel = call->operands[1], .params = params.items, .size = values.items),
      &error);
  const kiln_timing timing = kiln_measure(kernel, values.items, &error);
  if (error) return fail_with(call, &error);
  print_timing(call, kiln_current_device(call->k, nullptr), kernel, timing);
  return EXIT_OK;
}
