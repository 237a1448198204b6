// Compiles stored entries again.
#include "api/flight.h"
#include "api/toolchains.h"
#include "base/table.h"
#include "resolve/retarget.h"
#include "store/inspection.h"
#include "store/listing.h"
#include "store/restore.h"

#include <errno.h>
#include <stdlib.h>

typedef struct started {
  digest mark;
  UT_hash_handle hh;
} started;

typedef struct replay {
  const kiln_filter *filter;
  const char *from_pack;
  pack named;
  database *from;
  picks chosen;
  size_t imported;
  const char *folder; // for the headers
  started *so_far;
} replay;

static bool choose(void *user, const kiln_entry *summary) {
  replay *self = user;
  if (!self->from_pack && summary->compile_seconds <= 0)
    self->imported++;
  else
    picks_add(&self->chosen, self->from, summary);
  return true;
}

static bool choose_entries(replay *self, kiln *k, kiln_error **error) {
  kiln_filter filter = {};
  target scratch;
  if (!handle_take_filter(&filter, self->filter, &scratch, error) ||
      !(self->from_pack || restore_check_owner(&k->cache.disk.place, error)))
    return false;
  store_catch_up(&k->cache);
  if (!listing_visit(self->from, &filter, choose, self, error)) return false;
  if (self->imported)
    log_at(&k->log, KILN_LOG_WARNING,
           "entries that were imported are left out (%zu); to replay those, name their pack",
           self->imported);
  return self->chosen.all.count ||
         FAIL(error, KILN_ERROR_NOT_FOUND,
              "no entry is chosen from %s, so nothing is replayed; 'kiln list' shows what is there",
              self->from->place.database);
}

static bool make_folder(replay *self, kiln_error **error) {
  arena *memory = &self->chosen.memory;
  const char *parent = environment_value("TMPDIR");
  char *pattern = (char *)path_join(memory, path_absolute(memory, parent ? parent : "/tmp"),
                                    "kiln-replay.XXXXXX");
  return arena_check(memory, error) &&
         ((self->folder = mkdtemp(pattern)) ||
          FAIL(error, KILN_ERROR_SYSTEM, "cannot make %s: %s; set TMPDIR", pattern,
               strerror(errno)));
}

// A program that asked for its device's features will do so on the next device too.
static target with_features_of(kiln *k, const target *wanted, const target *earlier) {
  const toolchain *tools = toolchain_known(k, wanted->platform);
  if (!tools || strchr(wanted->id, ':')) return *wanted;
  target featured = *wanted;
  unsigned kept = 0;
  memcpy(featured.features, earlier->features, sizeof featured.features);
  EACH(processor, tools->processors)
    for (unsigned i = 0; i < FEATURE_COUNT; i++)
      if (processor->has_feature[i] && text_equal(processor->name, wanted->processor))
        kept |= 1U << i;
  return target_with_features(&featured, kept);
}

// Entries for several targets or toolchains may come to one job, on the same headers.
static bool is_repeat(replay *self, const job *request) {
  const char *headers = request->roots.items[0].path;
  const digest mark = digest_of_pair(&request->hash, (bytes){headers, strlen(headers)});
  started *found = nullptr;
  HASH_FIND(hh, self->so_far, &mark, sizeof mark, found);
  if (found) return true;
  if (!(found = arena_alloc(&self->chosen.memory, sizeof *found))) return false;
  found->mark = mark;
  HASH_ADD(hh, self->so_far, mark, sizeof mark, found);
  return false;
}

// `wanted` is NULL for the entry's own target.
static bool start(sweep *state, replay *self, const pick *chosen, const target *wanted) {
  kiln *k = state->k;
  const kiln_prewarm_options *options = state->options;
  kiln_error *failure = nullptr;
  job *request = restore_job(self->from, chosen->key, self->folder, &failure);
  if (request) {
    const target next = wanted ? with_features_of(k, wanted, &request->target) : request->target;
    request->timeout_seconds =
        options->timeout_seconds > 0 ? options->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    if (!retarget_job(request, &next, k->given.rules, self->from_pack != nullptr, &failure) ||
        is_repeat(self, request)) {
      job_release(request);
      request = nullptr;
    }
  }
  if (!request && !failure) {
    state->counts.total--;
    return true;
  }
  kiln_task *task = task_start_job(
      k, request,
      (task_plan){options->dry_run ? TASK_LOOK_ONLY : TASK_AMONG_MANY, true, options->dry_run},
      &failure);
  if (task) return flight_add(state, task, false);
  error_add_context(&failure, "entry %s", chosen->key);
  const strings params =
      *chosen->params ? strings_split(&state->memory, chosen->params, "\n") : (strings){};
  return flight_count(state,
                      (kiln_progress){.kernel = chosen->kernel,
                                      .target = wanted ? wanted->id : chosen->target,
                                      .params = strings_list(params)},
                      nullptr, failure);
}

static void feed(sweep *state, void *user) {
  replay *self = user;
  kiln *k = state->k;
  if (self->from_pack)
    pack_init(&self->named, &self->chosen.memory, self->from_pack, &k->cache.usage);
  self->from = self->from_pack ? &self->named.file : &k->cache.disk;
  if (state->options->shard || state->options->winners)
    error_set(state->error, KILN_ERROR_INPUT, "a replay has neither shards nor winners");
  if (*state->error || !choose_entries(self, k, state->error) || !sweep_check_means(state) ||
      !make_folder(self, state->error))
    return;
  const size_t target_count = state->wanted.count ? state->wanted.count : 1;
  state->counts.total = self->chosen.all.count * target_count;
  for (size_t i = 0; i < target_count; i++)
    EACH(chosen, self->chosen.all)
      if (!start(state, self, chosen, state->wanted.count ? &state->wanted.items[i] : nullptr))
        return;
  flight_await(state);
}

kiln_counts kiln_replay(kiln *k, const kiln_filter *filter, const char *from,
                        const kiln_prewarm_options *options, kiln_error **error) {
  replay self = {.filter = filter, .from_pack = from};
  const kiln_counts counts = flight_run(k, options, feed, &self, error);
  if (self.from == &self.named.file) database_disconnect(self.from);
  HASH_CLEAR(hh, self.so_far);
  if (self.folder) folder_remove(self.folder);
  arena_free(&self.chosen.memory);
  return counts;
}
