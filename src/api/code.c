#include "api/code.h"

#include <stddef.h>

typedef VECTOR(const kiln_metadata *) kernel_list;

typedef struct code_view {
  arena memory;
  atomic_uint references;
  entry *shared;
  kiln_code code;
} code_view;

static void reject_overloaded(arena *memory, const entry *shared, const char *name,
                              kiln_error **error) {
  strings symbols = {};
  EACH(kernel, shared->kernels)
    if (text_equal(kernel->name, name)) PUSH(memory, symbols, kernel->symbol);
  error_set(error, KILN_ERROR_COMPILE, "'%s' is overloaded; name one of its symbols: %s", name,
            strings_join(memory, symbols.items, ", "));
}

static void reject_unknown(arena *memory, const entry *shared, const char *name,
                           kiln_error **error) {
  strings names = {};
  EACH(kernel, shared->kernels) PUSH(memory, names, kernel->name);
  error_set(error, KILN_ERROR_COMPILE,
            "there is no kernel '%s'%s; the code has %s. An entry point needs its namespace, and a "
            "template its arguments",
            name, text_suggestion(memory, name, names.items),
            names.count ? strings_join(memory, names.items, ", ") : "none");
}

static const kiln_metadata *find_entry_point(arena *memory, const entry *shared, const job *request,
                                             const char *name, kiln_error **error) {
  const char *symbol = name;
  for (size_t i = 0; i < request->instances.count && i < shared->instance_symbols.count; i++)
    if (text_equal(request->instances.items[i], name)) symbol = shared->instance_symbols.items[i];
  EACH(kernel, shared->kernels)
    if (text_equal(kernel->symbol, symbol)) return kernel;
  const kiln_metadata *found = nullptr;
  EACH(kernel, shared->kernels) {
    if (!text_equal(kernel->name, name + strspn(name, ":"))) continue;
    if (found) reject_overloaded(memory, shared, kernel->name, error);
    found = kernel;
  }
  if (!found) reject_unknown(memory, shared, name, error);
  return *error ? nullptr : found;
}

static void check_kernel(const entry *shared, const job *request, const kiln_metadata *kernel,
                         kiln_error **error) {
  const bound *wave = &request->expected[MEASURE_WAVE];
  if (request->wave && kernel->wave_size != request->wave)
    error_set(error, KILN_ERROR_COMPILE, "%s came out as wave%u, but wave%u was asked for",
              kernel->name, kernel->wave_size, request->wave);
  if (wave->given && kernel->wave_size != wave->most)
    error_set(error, KILN_ERROR_COMPILE, "%s came out as wave%u, but wave%u is expected",
              kernel->name, kernel->wave_size, wave->most);
  const uint32_t measured[MEASURE_COUNT] = {
      [MEASURE_SPILLS] = kernel->spills, [MEASURE_SCRATCH] = kernel->scratch,
      [MEASURE_VGPRS] = kernel->vgprs,   [MEASURE_SGPRS] = kernel->sgprs,
      [MEASURE_LDS] = kernel->lds,       [MEASURE_CALLS] = shared->calls};
  for (size_t i = 0; i < MEASURE_COUNT; i++)
    if (request->expected[i].given && measured[i] > request->expected[i].most)
      error_set(error, KILN_ERROR_COMPILE, "%s%s has %s %u, but at most %u is expected",
                i == MEASURE_CALLS ? "the code object of " : "", kernel->name, measure_names[i],
                measured[i], request->expected[i].most);
  if (request->expected[MEASURE_SCRATCH].given && kernel->dynamic_stack)
    error_set(
        error, KILN_ERROR_COMPILE,
        "%s recurses or calls indirectly, so its scratch has no bound, but at most %u is expected",
        kernel->name, request->expected[MEASURE_SCRATCH].most);
}

static void find_entry_points(code_view *view, const job *request, kernel_list all,
                              kiln_error **error) {
  kernel_list asked = {};
  EACH(name, request->entries) {
    const kiln_metadata *kernel =
        find_entry_point(&view->memory, view->shared, request, *name, error);
    if (!kernel) return;
    PUSH(&view->memory, asked, kernel);
  }
  if (!asked.count && all.count == 1) asked = all;
  view->code.entries = asked.items;
  view->code.entry_count = asked.count;
  const kernel_list checked = asked.count ? asked : all;
  EACH(kernel, checked) check_kernel(view->shared, request, *kernel, error);
}

const kiln_code *code_new(entry *shared, const job *request, kiln_origin origin,
                          kiln_error **error) {
  code_view *view = arena_new_owner(sizeof *view);
  if (!view) {
    error_set_no_memory(error);
    return nullptr;
  }
  arena *memory = &view->memory;
  kernel_list kernels = {};
  strings files = {};
  EACH(kernel, shared->kernels) PUSH(memory, kernels, kernel);
  EACH(read, shared->inputs)
    if (read->kind == INPUT_FILE) PUSH(memory, files, job_show_paths(request, memory, read->path));
  atomic_init(&view->references, 1);
  view->shared = entry_retain(shared);
  view->code = (kiln_code){.data = shared->code.data,
                           .size = shared->code.size,
                           .entry = &shared->summary,
                           .origin = origin,
                           .not_stored = shared->not_stored,
                           .log = job_show_paths(request, memory, shared->log),
                           .options = strings_list(shared->options),
                           .files = strings_list(files),
                           .kernels = kernels.items,
                           .kernel_count = kernels.count,
                           .dialect = entry_dialect(shared),
                           .calls = shared->calls,
                           .lowered_names = strings_list(shared->instance_symbols)};
  if (request) find_entry_points(view, request, kernels, error);
  if (arena_check(memory, error) && !*error) return &view->code;
  kiln_code_free(&view->code);
  return nullptr;
}

entry *code_entry(const kiln_code *code) { return OWNER_OF(code, code_view, code)->shared; }

const kiln_code *code_retain(const kiln_code *code) {
  OWNER_OF(code, code_view, code)->references++;
  return code;
}

size_t code_size_of_view(const kiln_code *code) {
  return arena_size(&OWNER_OF(code, code_view, code)->memory);
}

void kiln_code_free(const kiln_code *code) {
  if (!code) return;
  code_view *view = OWNER_OF(code, code_view, code);
  if (--view->references) return;
  entry_release(view->shared);
  arena_free(&view->memory);
}
