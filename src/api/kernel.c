#include "api/kernel.h"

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

kiln_kernel *kernel_new(kiln *k, const gpu *device, const kiln_code *code, const job *request,
                        const manifest_kernel *declared, kiln_error **error) {
  static const launch_spec nothing_declared;
  kiln_kernel *kernel = code->entry_count ? arena_new_owner(sizeof *kernel) : NULL;
  if (!kernel) {
    if (!code->entry_count)
      error_set(error, KILN_ERROR_INPUT, "%s has %zu kernels; name one in the request's entries",
                request->source.name, code->kernel_count);
    error_set_no_memory(error);
    kiln_code_free(code);
    return NULL;
  }
  kernel->k = k;
  kernel->code = code;
  kernel->spec = declared ? &declared->launch : &nothing_declared;
  kernel->params = strings_copy(&kernel->memory, request->params);
  kernel->key = key_for(&kernel->memory, device, code, kernel->params, declared);
  if (arena_check(&kernel->memory, error)) return kernel;
  kernel_free(kernel);
  return NULL;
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
  kernel->items = launch_spec_parse(memory, spec->items, &kernel->names, error);
  kernel->grid = launch_spec_parse(memory, spec->grid, &kernel->names, error);
  kernel->shared = launch_spec_parse(memory, spec->shared, &kernel->names, error);
  const formulas declared_block =
      launch_spec_parse(memory, spec->block, &(scope){kernel->params}, error);
  uint64_t *block = kernel->function.usual.block;
  if (*error) return false;
  if (declared_block.count) return launch_spec_extents(declared_block, NULL, block, error);
  for (int i = 0; i < DIMENSIONS; i++) block[i] = metadata->required_block[i];
  if (!block[0]) block[0] = kernel->function.max_threads;
  return true;
}
