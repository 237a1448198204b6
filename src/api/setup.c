// What `kiln doctor` reports.
#include "api/toolchains.h"
#include "resolve/options.h"
#include "store/inspection.h"
#include "store/listing.h"

typedef struct setup_view {
  arena memory;
  strings environment;
  kiln_setup setup;
} setup_view;

// Returns the error's text, or NULL, and clears it.
static const char *as_problem(arena *memory, kiln_error **error) {
  const char *text = *error ? arena_text(memory, kiln_error_text(*error)) : nullptr;
  kiln_error_clear(error);
  return text;
}

static void describe_toolchain(kiln *k, const toolchain *tools, arena *memory, kiln_setup *setup) {
  const digest_name identity = digest_to_name(&tools->identity);
  strings libraries = {};
  EACH(library, tools->libraries) PUSH(memory, libraries, arena_text(memory, library->path));
  setup->toolchain = arena_text(memory, identity.text);
  setup->hip_version = arena_text(memory, tools->hip_version);
  setup->comgr_version = arena_text(memory, tools->comgr_version);
  setup->libraries = strings_list(libraries);
  setup->processors = strings_list(toolchain_processor_names(tools, memory));
  kiln_error *error = nullptr;
  const toolchain_site *site = toolchain_find_site(k, PLATFORM_AMD, &error);
  if (site) setup->found_by = site->found_by;
  kiln_error_clear(&error);
}

static void note_variable(void *user, const char *variable) {
  setup_view *view = user;
  PUSH(&view->memory, view->environment, arena_text(&view->memory, variable));
}

typedef struct pack_survey {
  arena *memory;
  const toolchain *tools[PLATFORM_COUNT]; // NULL where none loads
  strings environment;
  pack *file;
  kiln_pack_status status;
  const char *first_obstacle;
  kiln_error *damage;
} pack_survey;

static const char *obstacle_to(pack_survey *survey, const kiln_entry *summary) {
  const toolchain *tools =
      survey->tools[text_starts(summary->target, "sm_") ? PLATFORM_NVIDIA : PLATFORM_AMD];
  const digest_name name = tools ? digest_to_name(&tools->identity) : (digest_name){};
  const bool suited = pack_entry_suits_environment(survey->file, summary->key, survey->environment,
                                                   tools ? tools : &no_toolchain, &survey->damage);
  if (tools && !text_equal(name.text, summary->toolchain))
    return arena_format(survey->memory,
                        "it was made by the toolchain %.12s, and this machine's is %.12s",
                        summary->toolchain, name.text);
  return suited ? nullptr : "it was made with other compiler variables than are set here";
}

static bool survey_entry(void *user, const kiln_entry *summary) {
  pack_survey *survey = user;
  const char *obstacle = obstacle_to(survey, summary);
  survey->status.entries++;
  survey->status.usable += !obstacle;
  if (!survey->first_obstacle) survey->first_obstacle = obstacle;
  return !survey->damage;
}

static void describe_packs(kiln *k, const pack_survey *start, kiln_setup *setup) {
  VECTOR(kiln_pack_status) all = {};
  EACH(each, k->cache.packs) {
    pack_survey survey = *start;
    kiln_error *error = nullptr;
    survey.status.path = arena_text(start->memory, each->file.place.database);
    survey.file = each;
    listing_visit(&each->file, &(kiln_filter){}, survey_entry, &survey, &error);
    if (survey.damage) error_move(&error, survey.damage);
    if (error)
      survey.status = (kiln_pack_status){survey.status.path, as_problem(start->memory, &error)};
    else if (!survey.status.usable)
      survey.status.problem = survey.status.entries ? survey.first_obstacle : "it is empty";
    PUSH(start->memory, all, survey.status);
  }
  setup->packs = all.items;
  setup->pack_count = all.count;
}

typedef struct remote_trial {
  work work;
  remote *fleet;
  kiln_error *error;
} remote_trial;

static void run_remote_trial(work *self, worker *assigned) {
  (void)assigned;
  remote_trial *probe = (remote_trial *)self;
  remote_check(probe->fleet, &probe->error);
}

static void describe_remote(kiln *k, arena *memory, kiln_setup *setup) {
  remote_trial probe = {{run_remote_trial}, &k->cache.fleet};
  if (!probe.fleet->wanted) return;
  if (pool_submit(&k->workers, &probe.work, &probe.error)) pool_wait(&k->workers, &probe.work);
  const char *shown = probe.fleet->server.address.shown;
  setup->remote = arena_text(memory, shown ? shown : "");
  setup->remote_problem = as_problem(memory, &probe.error);
}

static void describe(kiln *k, setup_view *view) {
  arena *memory = &view->memory;
  kiln_setup *setup = &view->setup;
  options_visit_environment(note_variable, view);
  const char *const *none = strings_list((strings){});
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
  kiln_error *problem = nullptr;
  const toolchain *tools = toolchain_load(k, PLATFORM_AMD, &problem);
  pack_survey survey = {memory, {tools}};
  if (tools) describe_toolchain(k, tools, memory, setup);
  setup->toolchain_problem = as_problem(memory, &problem);
  tools = survey.tools[PLATFORM_NVIDIA] = toolchain_load(k, PLATFORM_NVIDIA, &problem);
  setup->nvrtc_version = tools ? arena_text(memory, tools->hip_version) : nullptr;
  setup->nvrtc_processors = tools ? strings_list(toolchain_processor_names(tools, memory)) : none;
  kiln_error_clear(&problem);
  store_check_writable(&k->cache, &problem);
  setup->cache_problem = as_problem(memory, &problem);
  setup->strict = k->strict;
  job any = {};
  options_read_environment(&any);
  survey.environment = any.environment;
  describe_packs(k, &survey, setup);
  arena_free(&any.memory);
  describe_remote(k, memory, setup);
}

const kiln_setup *kiln_get_setup(kiln *k, kiln_error **error) {
  if (!handle_is_usable(k, error)) return nullptr;
  setup_view *view = arena_new_owner(sizeof *view);
  if (view) describe(k, view);
  if (view && !view->memory.failed) return &view->setup;
  if (view) arena_free(&view->memory);
  if (error) error_set_no_memory(error);
  return nullptr;
}

void kiln_setup_free(const kiln_setup *setup) {
  if (setup) arena_free(&OWNER_OF(setup, setup_view, setup)->memory);
}
