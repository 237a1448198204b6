#include "api/handle.h"

#include "api/fork.h"
#include "store/filter.h"

#include <inttypes.h>
#include <sys/param.h>

const char *kiln_version(void) { return KILN_VERSION; }

bool handle_is_usable(const kiln *k, kiln_error **error) {
  if (error && *error) return false;
  if (!k && error) error_set(error, KILN_ERROR_INPUT, "the kiln handle is NULL");
  return k != nullptr;
}

void handle_count_hit(kiln *k, entry *found, kiln_origin origin, double now) {
  store_count_hit(&k->cache, found, origin, now);
  if (k->log.level >= KILN_LOG_DEBUG)
    log_at(&k->log, KILN_LOG_DEBUG, "hit %s: %s for %s", found->summary.key, found->summary.kernel,
           found->summary.target);
}

bool handle_copy_struct(void *ours, size_t our_size, const void *theirs, const char *what,
                        kiln_error **error) {
  enum { LARGEST_STRUCT = 4096 };
  if (!theirs) return true;
  const size_t size = *(const size_t *)theirs;
  if (size < sizeof size || size > LARGEST_STRUCT)
    return FAIL(error, KILN_ERROR_INPUT, "struct_size is not set to sizeof(%s)", what);
  for (size_t i = our_size; i < size; i++)
    if (((const char *)theirs)[i])
      return FAIL(error, KILN_ERROR_INPUT, "a %s sets a field that kiln %s does not have", what,
                  KILN_VERSION);
  memcpy(ours, theirs, MIN(size, our_size));
  return true;
}

static const char *given_or_from(const char *given, const char *variable) {
  return given && *given ? given : environment_value(variable);
}

static uint64_t given_size_or_from(kiln *k, uint64_t given, const char *variable) {
  const char *text = given ? nullptr : environment_value(variable);
  if (text && !(kiln_parse_size(text, &given) && given))
    log_at(&k->log, KILN_LOG_WARNING, "%s is '%s'; it takes a size above 0, such as 500M or 8G",
           variable, text);
  return given;
}

static bool set_up(kiln *k, kiln_options *options, kiln_error **error) {
  arena *memory = &k->memory;
  const char *prefix = given_or_from(options->rocm, "KILN_ROCM");
  const char *cuda = given_or_from(options->cuda, "KILN_CUDA");
  k->log = logger_from(options);
  k->recent.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  k->given.recent = &k->recent;
  k->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  k->toolchains[PLATFORM_AMD].prefix = prefix ? path_absolute(memory, prefix) : nullptr;
  k->toolchains[PLATFORM_NVIDIA].prefix = cuda ? path_absolute(memory, cuda) : nullptr;
  gpus_init(&k->gpus);
  kernel_table_init(&k->loaded, options->kernel_limit);
  k->worker_program = discover_worker(memory);
  k->strict = options->strict || environment_is_on("KILN_STRICT");
  k->worker_memory = given_size_or_from(k, options->worker_memory, MEMORY_LIMIT_VARIABLE);
  options->cache_limit = given_size_or_from(k, options->cache_limit, "KILN_CACHE_LIMIT");
  store_init(&k->cache, memory, options, &k->log);
  shortcuts_init(&k->shortcuts);
  pool_init(&k->workers, options->workers, options->idle_seconds, k->cache.disk.place.locks);
  if (!target_rules_read(memory, given_or_from(options->target_rules, "KILN_TARGET_RULES"),
                         &k->given.rules, error))
    return false;
  k->given.embedded = embedded_copy(memory, options->files, error);
  if (options->manifest && !*error)
    k->given.kernels =
        options->files && *options->manifest != '/'
            ? manifest_read_embedded(memory, options->manifest, k->given.embedded, error)
            : manifest_read(memory, options->manifest, error);
  if (options->inspect_pack) pack_check(&k->cache.disk, error);
  return arena_check(memory, error) && !*error;
}

kiln *kiln_open(const kiln_options *options, kiln_error **error) {
  if (error && *error) return nullptr;
  kiln_error *cause = nullptr;
  kiln_options ours = {};
  kiln *k = arena_new_owner(sizeof *k);
  if (!k) error_set_no_memory(&cause);
  if (k && handle_copy_struct(&ours, sizeof ours, options, "kiln_options", &cause) &&
      set_up(k, &ours, &cause)) {
    fork_watch(k);
    return k;
  }
  if (k) arena_free(&k->memory);
  error_move(error, cause);
  return nullptr;
}

void kiln_close(kiln *k) {
  if (!k) return;
  kernel_table_free(&k->loaded);
  gpus_free(&k->gpus);
  pool_free(&k->workers);
  // A fork must not find this thread inside SQLite.
  store_close_files(&k->cache);
  fork_unwatch(k);
  shortcuts_clear(&k->shortcuts);
  store_free(&k->cache);
  recent_files_free(&k->recent);
  arena_free(&k->memory);
}

bool handle_take_filter(kiln_filter *ours, const kiln_filter *theirs, target *scratch,
                        kiln_error **error) {
  return handle_copy_struct(ours, sizeof *ours, theirs, "kiln_filter", error) &&
         filter_prepare(ours, scratch, error);
}

void handle_warn_of_evictions(kiln *k, uint64_t before) {
  const uint64_t evicted = usage_own(&k->cache.usage).of[COUNTER_EVICTIONS] - before;
  if (evicted)
    log_at(
        &k->log, KILN_LOG_WARNING,
        "the cache is at its size limit: %" PRIu64
        " entries were evicted, which may include some of these. KILN_CACHE_LIMIT sets the limit",
        evicted);
}
