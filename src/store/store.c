#include "store/store.h"

#include "base/clock.h"
#include "store/entries.h"
#include "store/eviction.h"
#include "store/facts.h"
#include "store/preludes.h"

#include <sys/param.h>

#define DEFAULT_LIMIT (UINT64_C(4) << 30)
enum { DEFAULT_MEMORY_LIMIT = 128 << 20 };
// A hash of a file takes some 200 bytes, and all of them may take a tenth of the cache.
enum { MOST_FACTS = 100000, LIMIT_PER_FACT = 2000 };
// One that took more of the cache would evict the entries that it is there to speed up.
enum { PRELUDES_THAT_MUST_FIT = 4 };

void store_init(store *cache, arena *memory, const kiln_options *options, const logger *log) {
  const location place = options->inspect_pack
                             ? location_of_pack(memory, options->inspect_pack, LOCATION_PACK)
                             : location_find(memory, options->cache_dir);
  usage_init(&cache->usage, place.usage, log);
  database_init(&cache->disk, place, &cache->usage);
  database_init(&cache->tunings, location_of_tuning(memory, place), &cache->usage);
  cache->limit = options->cache_limit ? options->cache_limit : DEFAULT_LIMIT;
  cache->files = (file_hashes){PTHREAD_MUTEX_INITIALIZER, nullptr, &cache->disk,
                               MIN(cache->limit / LIMIT_PER_FACT, MOST_FACTS)};
  cache->memory =
      (memory_cache){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT};
  cache->packs = packs_open(memory, options->packs, &cache->usage);
  cache->disk.of_store = cache->tunings.of_store = true;
  EACH(each, cache->packs) each->file.of_store = true;
  remote_init(&cache->fleet, memory, options, &cache->usage);
  if (place.folder && place.problem)
    usage_fault(&cache->usage, KILN_FAULT_NO_FOLDER, place.problem);
}

void store_close_files(store *cache) {
  usage_write(&cache->usage);
  database_close(&cache->disk);
  database_close(&cache->tunings);
  EACH(each, cache->packs) database_close(&each->file);
}

void store_free(store *cache) {
  store_close_files(cache);
  redis_disconnect(&cache->fleet.server);
  memory_cache_clear(&cache->memory);
  file_hashes_free(&cache->files);
}

void store_at_exit(store *cache) {
  usage_write_if_free(&cache->usage);
  database_close_if_free(&cache->disk);
  database_close_if_free(&cache->tunings);
}

void store_before_fork(store *cache) {
  pthread_mutex_lock(&cache->fleet.server.lock);
  EACH(each, cache->packs) {
    pthread_mutex_lock(&each->file.lock);
    database_disconnect(&each->file);
  }
  pthread_mutex_lock(&cache->disk.lock);
  pthread_mutex_lock(&cache->tunings.lock);
  database_disconnect(&cache->tunings);
  pthread_mutex_lock(&cache->usage.lock);
  pthread_mutex_lock(&cache->memory.lock);
  pthread_mutex_lock(&cache->files.lock);
  database_disconnect(&cache->disk);
}

void store_after_fork(store *cache, bool in_child) {
  if (in_child) usage_forget(&cache->usage);
  pthread_mutex_unlock(&cache->files.lock);
  pthread_mutex_unlock(&cache->memory.lock);
  pthread_mutex_unlock(&cache->usage.lock);
  pthread_mutex_unlock(&cache->tunings.lock);
  pthread_mutex_unlock(&cache->disk.lock);
  EACH(each, cache->packs) pthread_mutex_unlock(&each->file.lock);
  if (in_child) redis_disconnect(&cache->fleet.server);
  pthread_mutex_unlock(&cache->fleet.server.lock);
}

entry *store_find_in_memory(store *cache, const job *request, const digest *job_key,
                            evidence *seen) {
  entry *found = memory_cache_get(&cache->memory, job_key);
  if (found && entry_is_fresh(found, request, &cache->files, seen)) return found;
  entry_release(found);
  return nullptr;
}

entry *store_find_in_packs(store *cache, const job *request, const toolchain *tools,
                           const digest *job_key) {
  entry *found = packs_find(cache->packs, request, tools, job_key, &cache->files);
  // Most code is asked for once, and new memory for it would cost more than the hit.
  const unsigned bit = 1U << (job_key->bytes[2] & 7);
  const size_t slot =
      ((size_t)job_key->bytes[0] << 8 | job_key->bytes[1]) % sizeof cache->asked_of_packs;
  if (found && atomic_fetch_or(&cache->asked_of_packs[slot], bit) & bit)
    memory_cache_put(&cache->memory, job_key, found);
  return found;
}

// `*purpose` becomes DATABASE_READ if all of the search was one.
static entry *search_disk(store *cache, const job *request, const digest *job_key,
                          database_use *purpose, kiln_error **fault) {
  database *db = &cache->disk;
  bool glanced = false;
  for (int64_t id = INT64_MAX; id;) {
    kiln_error *error = nullptr;
    glanced |= database_enter(db, *purpose, &error);
    entry *found = entries_for_job(db, job_key, &id);
    database_leave(db);
    if (fault)
      error_move(fault, error);
    else
      database_tolerate(db, &error);
    if (found && entry_is_fresh(found, request, &cache->files, nullptr)) return found;
    entry_release(found);
  }
  if (!glanced) *purpose = DATABASE_READ;
  return nullptr;
}

entry *store_find_on_disk(store *cache, const job *request, const digest *job_key) {
  database_use purpose = DATABASE_GLANCE;
  entry *found = search_disk(cache, request, job_key, &purpose, nullptr);
  if (!found && (database_refresh(&cache->disk) || purpose == DATABASE_GLANCE))
    found = search_disk(cache, request, job_key, &(database_use){DATABASE_READ}, nullptr);
  if (found) memory_cache_put(&cache->memory, job_key, found);
  return found;
}

bool store_has_nothing(store *cache) {
  if (cache->packs.count || cache->fleet.wanted) return false;
  kiln_error *error = nullptr;
  database_enter(&cache->disk, DATABASE_READ, &error);
  const bool empty =
      !database_number(&cache->disk, "SELECT EXISTS (SELECT 1 FROM entries)", nullptr);
  const bool read = database_leave(&cache->disk);
  kiln_error_clear(&error);
  return read && empty;
}

entry *store_peek(store *cache, const job *request, const digest *job_key, kiln_error **fault) {
  database_refresh(&cache->disk);
  return search_disk(cache, request, job_key, &(database_use){DATABASE_READ}, fault);
}

void store_count_hit(store *cache, entry *found, kiln_origin origin, double now) {
  usage_hit(&cache->usage, found, origin);
  usage_write_if_due(&cache->usage, now);
}

// Ends the transaction that added something, and keeps the cache within its limit.
static bool finish_adding(store *cache, int64_t id) {
  database *db = &cache->disk;
  eviction_note_new(db, id);
  const bool too_large = eviction_size_in_use(db) > cache->limit;
  if (!database_leave(db)) return false;
  kiln_error *error = nullptr;
  if (too_large) eviction_make_room(db, cache->limit, id, &error);
  database_tolerate(db, &error);
  return true;
}

static int64_t add_once(store *cache, const parcel *added, kiln_error **error) {
  const entry *made = added->value;
  uint64_t size = made->code.size + made->record.size;
  EACH(source, added->sources) size += source->text.size;
  if (size > cache->limit) {
    error_set(error, KILN_ERROR_SYSTEM, "an entry of %s is larger than the cache's size limit",
              made->summary.kernel);
    return 0;
  }
  database_enter(&cache->disk, DATABASE_WRITE, error);
  database_reserve(&cache->disk, size);
  const int64_t id = entries_put(&cache->disk, added);
  return finish_adding(cache, id) ? id : 0;
}

// Returns its id, or 0.
static int64_t add(store *cache, const parcel *added, kiln_error **error) {
  const int64_t id = add_once(cache, added, error);
  return !id && fault_of(*error) == KILN_FAULT_DAMAGED_FILE &&
                 database_tolerate(&cache->disk, error)
             ? add_once(cache, added, error)
             : id;
}

bool store_add(store *cache, const parcel *added, kiln_error **error) {
  return add(cache, added, error) != 0;
}

static void keep(store *cache, const job *request, const digest *job_key, entry *made,
                 file_texts texts) {
  kiln_error *error = nullptr;
  parcel added = parcel_of(made, request, job_key, texts);
  made->id = add(cache, &added, &error);
  if (error) made->not_stored = arena_text(&made->memory, kiln_error_text(error));
  database_tolerate(&cache->disk, &error);
  parcel_free(&added);
  memory_cache_put(&cache->memory, job_key, made);
  usage_write_if_due(&cache->usage, clock_now());
}

entry *store_find_remotely(store *cache, const job *request, const digest *toolchain_id) {
  entry *found = remote_is_on(&cache->fleet)
                     ? remote_find(&cache->fleet, request, toolchain_id, &cache->files)
                     : nullptr;
  if (!found) return nullptr;
  arena memory = {};
  const digest job_key = entry_job_key(request, toolchain_id);
  keep(cache, request, &job_key, found, entry_read_texts(found, request, &memory));
  arena_free(&memory);
  return found;
}

void store_put(store *cache, const job *request, const digest *toolchain_id, entry *made,
               file_texts texts) {
  const digest job_key = entry_job_key(request, toolchain_id);
  keep(cache, request, &job_key, made, texts);
  if (remote_is_on(&cache->fleet)) remote_put(&cache->fleet, &job_key, made);
}

bytes store_find_prelude(store *cache, const digest *toolchain_id, const digest *key,
                         arena *memory) {
  database *db = &cache->disk;
  const digest row_key = digest_of_pair(toolchain_id, digest_bytes(key));
  kiln_error *error = nullptr;
  int64_t id = 0;
  database_enter(db, DATABASE_READ, &error);
  const bytes prelude = preludes_get(db, digest_bytes(&row_key), memory, &id);
  database_leave(db);
  database_tolerate(db, &error);
  if (id) usage_note(&cache->usage, id);
  return prelude;
}

void store_put_prelude(store *cache, const digest *toolchain_id, const digest *key, bytes prelude) {
  if (prelude.size > cache->limit / PRELUDES_THAT_MUST_FIT) return;
  database *db = &cache->disk;
  const digest row_key = digest_of_pair(toolchain_id, digest_bytes(key));
  const digest_name toolchain_name = digest_to_name(toolchain_id);
  kiln_error *error = nullptr;
  database_enter(db, DATABASE_WRITE, &error);
  database_reserve(db, prelude.size);
  finish_adding(cache, preludes_put(db, digest_bytes(&row_key), toolchain_name.text, prelude));
  database_tolerate(db, &error);
}

// They cannot be made again by compiling, so a damaged file of them is left where it is.
trials store_find_trials(store *cache, const tuning_problem *wanted, uint32_t most, arena *memory) {
  trials found = {};
  kiln_error *error = nullptr;
  database_refresh(&cache->tunings);
  if (!trials_read(&cache->tunings, wanted, most, memory, &found, &error))
    usage_fault(&cache->usage, fault_of(error), kiln_error_text(error));
  EACH(each, cache->packs) {
    kiln_error_clear(&error);
    if (!each->unusable) trials_read(&each->file, wanted, most, memory, &found, &error);
  }
  kiln_error_clear(&error);
  return found;
}

const toolchain *store_find_toolchain(store *cache, const char *site, arena *memory) {
  kiln_error *error = nullptr;
  database_enter(&cache->disk, DATABASE_GLANCE, &error);
  const toolchain *tools = toolchain_from_record(memory, fact_get(&cache->disk, site));
  database_leave(&cache->disk);
  database_tolerate(&cache->disk, &error);
  return tools;
}

void store_put_toolchain(store *cache, const char *site, bytes record) {
  kiln_error *error = nullptr;
  database_enter(&cache->disk, DATABASE_WRITE, &error);
  fact_put(&cache->disk, site, record);
  database_leave(&cache->disk);
  database_tolerate(&cache->disk, &error);
}
