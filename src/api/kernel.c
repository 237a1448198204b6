#include "api/kernel.h"

#include "api/code.h"
#include "device/module.h"

static kernel_key key_for(arena *memory, const gpu *device, const kiln_code *code, strings params,
                          const manifest_kernel *declared) {
  const char *choice = arena_format(memory, "%s\n%s", code->entries[0]->symbol,
                                    strings_join(memory, params.items, "\n"));
  kernel_key key = {{device, code->not_stored ? checksum_of((bytes){code->data, code->size}) : 0},
                    declared,
                    digest_of((bytes){choice, strlen(choice)})};
  memcpy(key.module.entry, code->entry->key, strnlen(code->entry->key, DIGEST_NAME_DIGITS));
  return key;
}

// All that a user can edit. The toolchain is left out: it changes times less, and more often.
static digest_name name_sources(arena *memory, const job *request, const entry *made,
                                const manifest_kernel *declared) {
  const launch_spec spec = declared->launch;
  buffer listed = {};
  codec io = codec_writer(&listed);
  strings lists[] = {request->params, request->entries, request->options, spec.block,
                     spec.items,      spec.grid,        spec.shared,      declared->tuning.outputs};
  for (size_t i = 0; i < COUNT_OF(lists); i++) codec_strings(&io, &lists[i]);
  buffer_add(&listed, &declared->tuning.tolerance, sizeof(double));
  buffer_add(&listed, &request->source.content, sizeof(digest));
  EACH(header, request->headers) buffer_add(&listed, &header->content, sizeof(digest));
  EACH(read, made->inputs)
    if (input_is_users(read)) buffer_add(&listed, &read->content, sizeof(digest));
  const digest hash = digest_of(buffer_bytes(&listed));
  memory->failed |= listed.failed;
  buffer_free(&listed);
  return digest_to_name(&hash);
}

void kernel_mark_tuned(kiln_kernel *kernel, const char *size) {
  kernel->choice.tuned = true;
  kernel->choice.size = arena_text(&kernel->memory, size);
  kernel->key.choice = digest_of_pair(&kernel->key.choice, (bytes){size, strlen(size)});
}

kiln_kernel *kernel_new(kiln *k, const gpu *device, const kiln_code *code, const job *request,
                        const manifest_kernel *declared, kiln_error **error) {
  static const launch_spec nothing_declared;
  kiln_kernel *kernel = code->entry_count ? arena_new_owner(sizeof *kernel) : nullptr;
  if (!kernel) {
    if (!code->entry_count)
      error_set(error, KILN_ERROR_INPUT, "%s has %zu kernels; name one in the request's entries",
                request->source.name, code->kernel_count);
    error_set_no_memory(error);
    kiln_code_free(code);
    return nullptr;
  }
  kernel->k = k;
  kernel->code = code;
  kernel->spec = declared ? &declared->launch : &nothing_declared;
  kernel->params = strings_copy(&kernel->memory, request->params);
  kernel->choice = (kiln_choice){strings_list(kernel->params), false, ""};
  if (declared)
    kernel->sources = name_sources(&kernel->memory, request, code_entry(code), declared);
  kernel->key = key_for(&kernel->memory, device, code, kernel->params, declared);
  if (arena_check(&kernel->memory, error)) return kernel;
  kernel_free(kernel);
  return nullptr;
}

void kernel_free(kiln_kernel *kernel) {
  kiln_code_free(kernel->code);
  arena_free(&kernel->memory);
}

static void apply_declarations(kiln_kernel *kernel) {
  for (size_t i = 0; i < kernel->spec->args.count && i < kernel->function.args.count; i++) {
    const declared_arg *declared = &kernel->spec->args.items[i];
    const element_type type = declared_type(declared, kernel->params);
    wanted_arg *wanted = &kernel->function.args.items[i];
    *wanted = (wanted_arg){wanted->size,       declared->is_pointer, false,
                           (uint8_t)type.type, declared->name,       type.name};
  }
}

static bool choose_block(kiln_kernel *kernel, kiln_error **error) {
  const formulas declared =
      launch_spec_parse(&kernel->memory, kernel->spec->block, &(scope){kernel->params}, error);
  uint64_t *block = kernel->function.usual.block;
  if (*error) return false;
  if (declared.count) return launch_spec_extents(declared, nullptr, block, error);
  for (int i = 0; i < DIMENSIONS; i++) block[i] = kernel->function.kernel->required_block[i];
  if (!block[0]) block[0] = kernel->function.max_threads;
  return true;
}

unsigned kernel_block_threads(const kiln_kernel *kernel) {
  const uint64_t *block = kernel->function.usual.block;
  return (unsigned)(block[0] * (block[1] ? block[1] : 1) * (block[2] ? block[2] : 1));
}

// Dynamic shared memory counts unless it depends on an argument.
unsigned kernel_usual_occupancy(const kiln_kernel *kernel, kiln_error **error) {
  kiln_error *needs_arguments = nullptr;
  int64_t shared = 0;
  if (kernel->spec->shared.count &&
      !expression_evaluate(*kernel->spec->shared.items, kernel->params, &shared, &needs_arguments))
    shared = 0;
  kiln_error_clear(&needs_arguments);
  return function_occupancy(&kernel->function, kernel_block_threads(kernel), (size_t)shared, error);
}

static bool mentions_occupancy(strings expressions) {
  EACH(text, expressions)
    if (strstr(*text, "OCCUPANCY")) return true;
  return false;
}

bool kernel_bind(kiln_kernel *kernel, void *module, kiln_error **error) {
  const kiln_metadata *metadata = kernel->code->entries[0];
  if (!module_find_function(kernel->key.module.device, module, metadata, &kernel->memory,
                            &kernel->function, error) ||
      !launch_spec_check(kernel->spec, kernel->params, metadata, error))
    return false;
  apply_declarations(kernel);
  const launch_spec *spec = kernel->spec;
  arena *memory = &kernel->memory;
  kernel->names = launch_spec_scope(memory, spec, kernel->params);
  if (!choose_block(kernel, error)) return false;
  const unsigned occupancy = mentions_occupancy(spec->items) || mentions_occupancy(spec->grid)
                                 ? kernel_usual_occupancy(kernel, error)
                                 : 0;
  const scope on_device = {launch_spec_device_params(memory, kernel->params,
                                                     kernel->function.device->about.compute_units,
                                                     occupancy),
                           kernel->names.arguments};
  kernel->items = launch_spec_parse(memory, spec->items, &on_device, error);
  kernel->grid = launch_spec_parse(memory, spec->grid, &on_device, error);
  kernel->shared = launch_spec_parse(memory, spec->shared, &kernel->names, error);
  return !*error;
}
