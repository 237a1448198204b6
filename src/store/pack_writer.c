#include "store/pack_writer.h"

#include "base/clock.h"
#include "store/entries.h"
#include "store/listing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void picks_add(picks *self, database *from, const kiln_entry *summary) {
  arena *memory = &self->memory;
  PUSH(memory, self->all,
       (pick){from, arena_text(memory, summary->key), arena_text(memory, summary->kernel),
              arena_text(memory, summary->target), strings_join(memory, summary->params, "\n"),
              summary->size});
}

typedef struct picking {
  picks *to;
  database *from;
} picking;

static bool add_listed(void *user, const kiln_entry *summary) {
  const picking *state = user;
  picks_add(state->to, state->from, summary);
  return true;
}

bool picks_add_chosen(picks *self, database *from, const kiln_filter *filter, kiln_error **error) {
  picks_note_read(self, from);
  return listing_visit(from, filter, add_listed, &(picking){self, from}, error);
}

bool picks_add_winners(picks *self, database *from, kiln_error **error) {
  return trials_read(from, &(tuning_problem){}, 1, &self->memory, &self->winners, error);
}

void picks_note_read(picks *self, database *from) {
  if (from->place.kind == LOCATION_CACHE) return;
  for (size_t i = 0; i < COUNT_OF(self->open); i++)
    if (self->open[i] == from) return;
  database **slot = &self->open[self->turn++ % COUNT_OF(self->open)];
  if (*slot) database_disconnect(*slot);
  *slot = from;
}

// Instances of one kernel end up side by side, as an application will read them.
static int compare_names(const pick *a, const pick *b) {
  const int by_kernel = strcmp(a->kernel, b->kernel), by_params = strverscmp(a->params, b->params);
  return by_kernel ? by_kernel : by_params ? by_params : strcmp(a->key, b->key);
}

static int compare_picks(const void *left, const void *right) {
  const pick *a = left, *b = right;
  const int order = compare_names(a, b);
  return order ? order : (a->size > b->size) - (a->size < b->size);
}

static bool starts_as_pack(const char *path) {
  enum { APPLICATION_AT = 68 };
  // Closing a cache's file here would drop this process's locks on it.
  if (database_file_has_log(path)) return false;
  char header[APPLICATION_AT + 4] = "";
  FILE *file = fopen(path, "re");
  const bool read = file && fread(header, sizeof header, 1, file) == 1;
  if (file) fclose(file);
  return read && memcmp(header + APPLICATION_AT, "kilp", 4) == 0;
}

bool pack_check_destination(const char *path, kiln_error **error) {
  struct stat status;
  arena memory = {};
  if (!*path || (file_status(path, &status) &&
                 !(S_ISREG(status.st_mode) && (!status.st_size || starts_as_pack(path)))))
    error_set(error, KILN_ERROR_INPUT, "'%s' is there and is not a pack, so it is not replaced",
              path);
  else if (access(path_folder(&memory, path_absolute(&memory, path)), W_OK) != 0)
    error_set(error, KILN_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  arena_free(&memory);
  return !*error;
}

static void copy_entry(database *to, const pick *chosen, bool with_sources, kiln_error **error) {
  parcel read;
  database_enter(chosen->from, DATABASE_READ, error);
  if (!entries_get(chosen->from, entries_by_prefix(chosen->from, chosen->key), with_sources, &read))
    error_set(error, KILN_ERROR_NOT_FOUND,
              "the entry %s has left the cache, which may be too small for the whole pack; "
              "KILN_CACHE_LIMIT sets its size",
              chosen->key);
  if (database_leave(chosen->from)) {
    entry *value = read.value;
    value->summary.kernel = chosen->kernel;
    value->summary.params = strings_list(
        *chosen->params ? strings_split(&read.memory, chosen->params, "\n") : (strings){});
    value->summary.created = 0;
    value->summary.compile_seconds = 0;
    // An older kiln's record is the same but for its encoding.
    value->record = entry_encode_record(value, &read.memory);
    entries_put(to, &read);
  }
  parcel_free(&read);
}

static int compare_winners(const void *left, const void *right) {
  const trial *a = left, *b = right;
  const char *const pairs[][2] = {{a->of.kernel, b->of.kernel}, {a->of.params, b->of.params},
                                  {a->of.file, b->of.file},     {a->of.device, b->of.device},
                                  {a->of.size, b->of.size},     {a->of.basis, b->of.basis}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    if (!text_equal(pairs[i][0], pairs[i][1])) return strcmp(pairs[i][0], pairs[i][1]);
  return (a->result.seconds > b->result.seconds) - (a->result.seconds < b->result.seconds);
}

static void copy_winners(database *to, trials winners) {
  if (winners.count) qsort(winners.items, winners.count, sizeof(trial), compare_winners);
  EACH(winner, winners)
    if (database_number(to,
                        "SELECT 1 FROM entries WHERE kernel = ?1 AND (target = ?2 OR instr(target, "
                        "?2 || ':') = 1)",
                        SQL_VALUES(SQL_TEXT(winner->of.kernel), SQL_TEXT(winner->of.processor))))
      trials_add_winner(to, winner);
}

static uint64_t fill(database *to, picks *chosen, bool with_sources, kiln_error **error) {
  uint64_t count = 0;
  if (chosen->all.count) qsort(chosen->all.items, chosen->all.count, sizeof(pick), compare_picks);
  database_enter(to, DATABASE_WRITE, error);
  EACH(each, chosen->all) {
    if (*error || entries_by_prefix(to, each->key)) continue;
    picks_note_read(chosen, each->from);
    copy_entry(to, each, with_sources, error);
    count++;
  }
  copy_winners(to, chosen->winners);
  database_leave(to);
  database_disconnect(to);
  return count;
}

static bool have_same_bytes(const char *a, const char *b) {
  FILE *files[] = {fopen(a, "re"), fopen(b, "re")};
  char blocks[2][1 << 14];
  bool same = files[0] && files[1];
  for (size_t size = sizeof *blocks; same && size == sizeof *blocks;) {
    size = fread(blocks[0], 1, sizeof *blocks, files[0]);
    same = fread(blocks[1], 1, sizeof *blocks, files[1]) == size &&
           memcmp(blocks[0], blocks[1], size) == 0 && !ferror(files[0]) && !ferror(files[1]);
  }
  for (size_t i = 0; i < COUNT_OF(files); i++)
    if (files[i]) fclose(files[i]);
  return same;
}

uint64_t pack_write(const char *path, picks *chosen, bool with_sources, kiln_error **error) {
  arena *memory = &chosen->memory;
  database file;
  const char *partial =
      arena_format(memory, "%s.partial-%d-%" PRId64, path, getpid(), clock_date());
  database_init(&file, location_of_pack(memory, partial, LOCATION_NEW_PACK), nullptr);
  if (!arena_check(memory, error) || !pack_check_destination(path, error)) return 0;
  // A pack is for shipping, so only the umask limits who may read it.
  const bool created = mknod(partial, S_IFREG | 0666, 0) == 0;
  const uint64_t count = created ? fill(&file, chosen, with_sources, error) : 0;
  if (!created || (!*error && !have_same_bytes(partial, path) && rename(partial, path) != 0))
    error_set(error, KILN_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  unlink(partial);
  return *error ? 0 : count;
}
