// The public calls that move entries between the cache and packs.
#include "api/handle.h"
#include "store/entries.h"
#include "store/inspection.h"
#include "store/pack_writer.h"

static void pick_whole(picks *chosen, pack *from, kiln_error **error) {
  picks_add_chosen(chosen, &from->file, &(kiln_filter){}, error);
  picks_add_winners(chosen, &from->file, error);
}

uint64_t kiln_export(kiln *k, const kiln_filter *filter, const char *path, bool with_sources,
                     kiln_error **error) {
  if (!handle_is_usable(k, error)) return 0;
  kiln_error *cause = nullptr;
  kiln_filter ours = {};
  target scratch;
  picks chosen = {};
  store_catch_up(&k->cache);
  if (handle_take_filter(&ours, filter, &scratch, &cause) &&
      picks_add_chosen(&chosen, &k->cache.disk, &ours, &cause) && !chosen.all.count)
    error_set(&cause, KILN_ERROR_NOT_FOUND, "no entry is chosen, so no pack is written");
  if (!cause) picks_add_winners(&chosen, &k->cache.tunings, &cause);
  const uint64_t count = cause ? 0 : pack_write(path ? path : "", &chosen, with_sources, &cause);
  arena_free(&chosen.memory);
  error_move(error, cause);
  return count;
}

static bool is_in_cache(kiln *k, const char *key) {
  kiln_error *error = nullptr;
  entry *found = store_find_key(&k->cache, key, &error);
  kiln_error_clear(&error);
  entry_release(found);
  return found != nullptr;
}

static bool add_to_cache(kiln *k, const pick *chosen, kiln_error **error) {
  parcel read;
  database_enter(chosen->from, DATABASE_READ, error);
  if (!entries_get(chosen->from, entries_by_prefix(chosen->from, chosen->key), true, &read))
    database_report_damage(chosen->from, "entry");
  if (database_leave(chosen->from)) {
    read.value->summary.created = time(nullptr);
    // A replay knows by this that its options are not the user's own.
    read.value->summary.compile_seconds = 0;
    store_add(&k->cache, &read, error);
  }
  parcel_free(&read);
  return !*error;
}

static uint64_t import_into_cache(kiln *k, picks *chosen, kiln_error **error) {
  uint64_t count = 0;
  const uint64_t evictions = usage_own(&k->cache.usage).of[COUNTER_EVICTIONS];
  EACH(each, chosen->all) {
    if (!*error && !is_in_cache(k, each->key)) count += add_to_cache(k, each, error);
    picks_note_read(chosen, each->from);
  }
  handle_warn_of_evictions(k, evictions);
  if (!chosen->winners.count) return count;
  database_enter(&k->cache.tunings, DATABASE_WRITE, error);
  EACH(winner, chosen->winners) trials_add_winner(&k->cache.tunings, winner);
  database_leave(&k->cache.tunings);
  return count;
}

static uint64_t import_into_pack(kiln *k, picks *chosen, const char *path, kiln_error **error) {
  pack old;
  const size_t added = chosen->all.count;
  pack_init(&old, &chosen->memory, path, &k->cache.usage);
  if (stamp_of(path).size) pick_whole(chosen, &old, error);
  const uint64_t before = chosen->all.count - added,
                 after = *error ? 0 : pack_write(path, chosen, true, error);
  database_disconnect(&old.file);
  return after > before ? after - before : 0;
}

uint64_t kiln_import(kiln *k, const char *const *paths, const char *into, kiln_error **error) {
  if (!handle_is_usable(k, error)) return 0;
  kiln_error *cause = nullptr;
  picks chosen = {};
  const packs given =
      packs_open(&chosen.memory, paths ? paths : strings_list((strings){}), &k->cache.usage);
  EACH(each, given) pick_whole(&chosen, each, &cause);
  uint64_t count = 0;
  if (arena_check(&chosen.memory, &cause) && !cause)
    count =
        into ? import_into_pack(k, &chosen, into, &cause) : import_into_cache(k, &chosen, &cause);
  EACH(each, given) database_disconnect(&each->file);
  arena_free(&chosen.memory);
  error_move(error, cause);
  return count;
}
