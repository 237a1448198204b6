#include "api/toolchains.h"

#include "base/clock.h"
#include "compile/session.h"

constexpr double IDENTIFY_SECONDS = 600;
constexpr double SEARCH_AGAIN_SECONDS = 1;
// A look at the libraries costs as much as twenty hits.
static const double trust_seconds = 0.001;

// Call with the lock held.
static const toolchain_site *find_site(kiln *k, platform kind, kiln_error **error) {
  toolchains *all = &k->toolchains[kind];
  // After an upgrade the libraries may have other names.
  if (all->site && file_exists(all->site->hiprtc) &&
      (!all->site->comgr || file_exists(all->site->comgr)))
    return all->site;
  // A search that finds nothing is repeated by each request, and must not pile up in the handle.
  arena scratch = {};
  all->site = discover_toolchain(&scratch, kind, all->prefix, error);
  if (all->site)
    arena_absorb(&k->memory, &scratch);
  else
    arena_free(&scratch);
  return all->site;
}

const toolchain_site *toolchain_find_site(kiln *k, platform kind, kiln_error **error) {
  pthread_mutex_lock(&k->lock);
  const toolchain_site *site = find_site(k, kind, error);
  pthread_mutex_unlock(&k->lock);
  return site;
}

static bool still_holds(const toolchain *tools) {
  return tools && tools != &no_toolchain && toolchain_is_unchanged(tools);
}

// Call with the lock held. Libraries that are gone have left no newer ones, so their code still
// serves.
static void recall(kiln *k, platform kind) {
  toolchains *all = &k->toolchains[kind];
  const toolchain *before = all->current;
  kiln_error *error = nullptr;
  arena scratch = {};
  if (still_holds(before)) return;
  if (!find_site(k, kind, &error)) {
    if (!before) all->current = &no_toolchain;
  } else {
    const toolchain *stored = store_find_toolchain(&k->cache, all->site->name, &scratch);
    const bool holds = stored && toolchain_is_unchanged(stored);
    if (holds) arena_absorb(&k->memory, &scratch);
    all->current = holds ? stored : nullptr;
  }
  arena_free(&scratch);
  kiln_error_clear(&error);
}

const toolchain *toolchain_known(kiln *k, platform kind) {
  toolchains *all = &k->toolchains[kind];
  const double now = clock_now();
  const toolchain *known = all->current;
  if (!still_holds(known)) {
    pthread_mutex_lock(&k->lock);
    recall(k, kind);
    known = all->current;
    pthread_mutex_unlock(&k->lock);
  }
  all->trusted_until = now + (known == &no_toolchain ? SEARCH_AGAIN_SECONDS : trust_seconds);
  return known;
}

const toolchain *toolchain_lately(kiln *k, platform kind, double now) {
  const toolchains *all = &k->toolchains[kind];
  const toolchain *known = now < all->trusted_until ? all->current : nullptr;
  return known ? known : toolchain_known(k, kind);
}

static const toolchain *adopt(kiln *k, platform kind, const toolchain *loaded, kiln_error **error) {
  buffer record = {};
  codec io = codec_writer(&record);
  toolchain_codec(&io, (toolchain *)loaded);
  pthread_mutex_lock(&k->lock);
  const toolchain *copy = toolchain_from_record(&k->memory, buffer_bytes(&record));
  const toolchain_site *site = k->toolchains[kind].site;
  if (copy) k->toolchains[kind].current = copy;
  pthread_mutex_unlock(&k->lock);
  if (copy && site) store_put_toolchain(&k->cache, site->name, buffer_bytes(&record));
  if (!copy) error_set_no_memory(error);
  buffer_free(&record);
  return copy;
}

static bool start_worker(kiln *k, platform kind, worker *assigned, const job *next,
                         const atomic_bool *cancelled, kiln_error **error) {
  const toolchain_site *site = toolchain_find_site(k, kind, error);
  if (!site ||
      !worker_start(assigned, k->worker_program, site, next ? next->environment : (strings){},
                    k->worker_memory, cancelled, error))
    return false;
  k->counts.workers_started++;
  log_at(&k->log, KILN_LOG_INFO, "started a worker for %s", site->hiprtc);
  return true;
}

bool toolchain_start_worker(kiln *k, platform kind, work *item, worker *assigned, const job *next,
                            kiln_error **error) {
  const atomic_bool *cancelled = &item->cancelled;
  turn_take_cpu(item->turn, false, cancelled);
  if (*cancelled) return FAIL(error, KILN_ERROR_CANCELLED, "cancelled");
  if (worker_has_died(assigned))
    usage_fault(&k->cache.usage, KILN_FAULT_WORKER_DIED,
                "an idle worker died, and another takes its place");
  return worker_suits(assigned, kind, next) ||
         start_worker(k, kind, assigned, next, cancelled, error);
}

const toolchain *toolchain_of_worker(kiln *k, worker *assigned, const atomic_bool *cancelled,
                                     kiln_error **error) {
  const platform kind = assigned->platform;
  const toolchain *known = toolchain_known(k, kind);
  if (known && toolchain_same_libraries(known, &assigned->tools)) return known;
  worker_set_limits(assigned, IDENTIFY_SECONDS, cancelled);
  toolchain loaded = assigned->tools;
  return session_identify(assigned, &loaded.identity, error) ? adopt(k, kind, &loaded, error)
                                                             : nullptr;
}

const toolchain *toolchain_in_worker(kiln *k, platform kind, work *item, worker *assigned,
                                     const job *next, kiln_error **error) {
  return toolchain_start_worker(k, kind, item, assigned, next, error)
             ? toolchain_of_worker(k, assigned, &item->cancelled, error)
             : nullptr;
}

typedef struct loading {
  work work;
  kiln *k;
  platform kind;
  const toolchain *tools;
  kiln_error **error;
} loading;

static void run_loading(work *self, worker *assigned) {
  loading *state = (loading *)self;
  state->tools = toolchain_in_worker(state->k, state->kind, self, assigned, nullptr, state->error);
}

const toolchain *toolchain_load(kiln *k, platform kind, kiln_error **error) {
  loading state = {.work.run = run_loading, .k = k, .kind = kind, .error = error};
  if (pool_submit(&k->workers, &state.work, error)) pool_wait(&k->workers, &state.work);
  return state.tools;
}

const toolchain *toolchain_identify(kiln *k, platform kind, kiln_error **error) {
  const toolchain *known = toolchain_known(k, kind);
  return known && known != &no_toolchain ? known : toolchain_load(k, kind, error);
}
