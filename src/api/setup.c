// What `kiln doctor` reports.
#include "api/toolchains.h"
#include "resolve/options.h"
#include "store/inspection.h"

typedef struct setup_view {
  arena memory;
  strings environment;
  kiln_setup setup;
} setup_view;

// Returns the error's text, or NULL, and clears it.
static const char *as_problem(arena *memory, kiln_error **error) {
  const char *text = *error ? arena_text(memory, kiln_error_text(*error)) : NULL;
  kiln_error_clear(error);
  return text;
}

static void describe_toolchain(kiln *k, const toolchain *tools, arena *memory, kiln_setup *setup) {
  const digest_name identity = digest_to_name(&tools->identity);
  strings libraries = {0};
  EACH(library, tools->libraries) PUSH(memory, libraries, arena_text(memory, library->path));
  setup->toolchain = arena_text(memory, identity.text);
  setup->hip_version = arena_text(memory, tools->hip_version);
  setup->comgr_version = arena_text(memory, tools->comgr_version);
  setup->libraries = strings_list(libraries);
  setup->processors = strings_list(toolchain_processor_names(tools, memory));
  kiln_error *error = NULL;
  const toolchain_site *site = toolchain_find_site(k, PLATFORM_AMD, &error);
  if (site) setup->found_by = site->found_by;
  kiln_error_clear(&error);
}

static void note_variable(void *user, const char *variable) {
  setup_view *view = user;
  PUSH(&view->memory, view->environment, arena_text(&view->memory, variable));
}

static void describe(kiln *k, setup_view *view) {
  arena *memory = &view->memory;
  kiln_setup *setup = &view->setup;
  options_visit_environment(note_variable, view);
  const char *const *none = strings_list((strings){0});
  *setup =
      (kiln_setup){.toolchain = "",
                   .found_by = "",
                   .hip_version = "",
                   .comgr_version = "",
                   .libraries = none,
                   .processors = none,
                   .environment = strings_list(view->environment),
                   .worker = arena_text(memory, k->worker_program),
                   .workers = pool_size(&k->workers),
                   .cache_file = arena_text(
                       memory, k->cache.disk.place.database ? k->cache.disk.place.database : "")};
  kiln_error *problem = NULL;
  const toolchain *tools = toolchain_load(k, PLATFORM_AMD, &problem);
  if (tools) describe_toolchain(k, tools, memory, setup);
  setup->toolchain_problem = as_problem(memory, &problem);
  tools = toolchain_load(k, PLATFORM_NVIDIA, &problem);
  setup->nvrtc_version = tools ? arena_text(memory, tools->hip_version) : NULL;
  setup->nvrtc_processors = tools ? strings_list(toolchain_processor_names(tools, memory)) : none;
  kiln_error_clear(&problem);
  store_check_writable(&k->cache, &problem);
  setup->cache_problem = as_problem(memory, &problem);
}

const kiln_setup *kiln_get_setup(kiln *k, kiln_error **error) {
  if (!handle_is_usable(k, error)) return NULL;
  setup_view *view = arena_new_owner(sizeof *view);
  if (view) describe(k, view);
  if (view && !view->memory.failed) return &view->setup;
  if (view) arena_free(&view->memory);
  if (error) error_set_no_memory(error);
  return NULL;
}

void kiln_setup_free(const kiln_setup *setup) {
  if (setup) arena_free(&OWNER_OF(setup, setup_view, setup)->memory);
}
