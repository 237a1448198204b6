// The public calls that tell more of a code object.
#include "api/code.h"
#include "api/toolchains.h"
#include "compile/session.h"
#include "model/occupancy.h"
#include "store/inspection.h"

#include <stdlib.h>

constexpr double DISASSEMBLY_SECONDS = 600;

typedef struct sources_view {
  arena memory;
  VECTOR(kiln_source) files;
  kiln_sources sources;
} sources_view;

static void add_source(kiln *k, sources_view *view, const char *name, const digest *content,
                       bool is_system, kiln_error **error) {
  const digest_name hash = digest_to_name(content);
  const bytes text =
      is_system ? (bytes){} : store_find_source(&k->cache, content, &view->memory, error);
  PUSH(&view->memory, view->files,
       (kiln_source){arena_text(&view->memory, name), arena_text(&view->memory, hash.text),
                     text.data, text.size});
}

static void read_sources(kiln *k, const entry *shared, sources_view *view, kiln_error **error) {
  job made_for = {};
  if (!store_find_job(&k->cache, shared->summary.key, &view->memory, &made_for, error)) return;
  add_source(k, view, made_for.source.name, &made_for.source.content, false, error);
  EACH(header, made_for.headers) add_source(k, view, header->name, &header->content, false, error);
  EACH(read, shared->inputs)
    if (read->kind == INPUT_FILE)
      add_source(k, view, job_show_paths(nullptr, &view->memory, read->path), &read->content,
                 !input_is_users(read), error);
  view->sources = (kiln_sources){view->files.items, view->files.count};
}

static bool is_usable(const kiln *k, const kiln_code *code, kiln_error **error) {
  if (!handle_is_usable(k, error)) return false;
  if (!code && error) error_set(error, KILN_ERROR_INPUT, "the code is NULL");
  return code != nullptr;
}

const kiln_sources *kiln_get_sources(kiln *k, const kiln_code *code, kiln_error **error) {
  if (!is_usable(k, code, error)) return nullptr;
  kiln_error *cause = nullptr;
  sources_view *view = arena_new_owner(sizeof *view);
  if (view) read_sources(k, code_entry(code), view, &cause);
  if (view && arena_check(&view->memory, &cause) && !cause) return &view->sources;
  if (view) arena_free(&view->memory);
  error_set_no_memory(&cause);
  error_move(error, cause);
  return nullptr;
}

void kiln_sources_free(const kiln_sources *sources) {
  if (sources) arena_free(&OWNER_OF(sources, sources_view, sources)->memory);
}

typedef struct disassembling {
  work work;
  kiln *k;
  const kiln_code *code;
  target built_for;
  char *text;
  kiln_error *error;
} disassembling;

static void run_disassembling(work *self, worker *assigned) {
  disassembling *state = (disassembling *)self;
  const toolchain *tools =
      toolchain_in_worker(state->k, PLATFORM_AMD, self, assigned, nullptr, &state->error);
  if (!tools || !toolchain_check_target(tools, &state->built_for, &state->error)) return;
  arena memory = {};
  targeted_code wanted = {state->built_for.id, {state->code->data, state->code->size}};
  // The code of a batch has other entries' kernels too, but never calls.
  for (size_t i = 0; !state->code->calls && i < state->code->kernel_count; i++)
    PUSH(&memory, wanted.symbols, state->code->kernels[i]->symbol);
  worker_set_limits(assigned, DISASSEMBLY_SECONDS, &self->cancelled);
  const char *text = session_disassemble(assigned, wanted, &memory, &state->error);
  if (text && (memory.failed || !(state->text = strdup(text)))) error_set_no_memory(&state->error);
  arena_free(&memory);
}

char *kiln_disassemble(kiln *k, const kiln_code *code, kiln_error **error) {
  if (!is_usable(k, code, error)) return nullptr;
  disassembling state = {.work.run = run_disassembling, .k = k, .code = code};
  if (target_parse(code->entry->target, &state.built_for, &state.error) &&
      state.built_for.platform != PLATFORM_AMD)
    error_set(&state.error, KILN_ERROR_INPUT,
              "kiln disassembles only AMD's code; for %s, give the code object to nvdisasm",
              state.built_for.id);
  if (!state.error && pool_submit(&k->workers, &state.work, &state.error))
    pool_wait(&k->workers, &state.work);
  error_move(error, state.error);
  return state.text;
}

kiln_occupancy kiln_estimate_occupancy(const kiln_code *code, const kiln_metadata *kernel,
                                       unsigned block_threads) {
  target built_for;
  kiln_error *error = nullptr;
  const bool known = code && kernel && target_parse(code->entry->target, &built_for, &error);
  kiln_error_clear(&error);
  return known ? occupancy_of(&built_for, kernel, block_threads,
                              strings_have(code_entry(code)->options, "-mcumode"))
               : (kiln_occupancy){.limited_by = ""};
}
