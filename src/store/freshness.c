#include "store/freshness.h"

#include "base/file.h"
#include "base/table.h"
#include "store/facts.h"

// Past this many paths the table starts again; the database still has them.
enum { REMEMBERED_LIMIT = 100000 };
// A write syncs the disk, which takes longer than any process needs to hash less than this again.
enum { BYTES_WORTH_A_WRITE = 256 << 10, BYTES_PER_OPEN = 8 << 10 };

// Stored as it lies in memory: local facts never leave the machine.
typedef struct file_fact {
  file_stamp stamp;
  digest content;
} file_fact;

typedef struct hashed_file {
  UT_hash_handle hh;
  file_fact fact;
  char path[];
} hashed_file;

typedef struct new_fact {
  const char *path;
  file_fact fact;
} new_fact;

typedef struct checker {
  file_hashes *known;
  database *db;
  arena memory;
  file_stamp *stamps; // of the inputs
  VECTOR(new_fact) learnt;
  uint64_t learnt_bytes;
} checker;

void file_hashes_free(file_hashes *known) {
  hashed_file *file = known->by_path;
  HASH_CLEAR(hh, known->by_path);
  while (file) {
    hashed_file *next = file->hh.next;
    free(file);
    file = next;
  }
}

static bool recall_from_memory(file_hashes *known, const char *path, file_fact *fact) {
  hashed_file *file = NULL;
  pthread_mutex_lock(&known->lock);
  HASH_FIND_STR(known->by_path, path, file);
  const bool holds = file && stamp_equal(&file->fact.stamp, &fact->stamp);
  if (holds) *fact = file->fact;
  pthread_mutex_unlock(&known->lock);
  return holds;
}

static bool recall_from_disk(database *db, const char *path, file_fact *fact) {
  kiln_error *error = NULL;
  file_fact stored = {0};
  database_enter(db, DATABASE_READ, &error);
  const bytes found = fact_get(db, path);
  if (found.size == sizeof stored) memcpy(&stored, found.data, sizeof stored);
  database_leave(db);
  database_tolerate(db, &error);
  if (!stamp_equal(&stored.stamp, &fact->stamp)) return false;
  *fact = stored;
  return true;
}

static void remember(file_hashes *known, const char *path, const file_fact *fact) {
  hashed_file *file = NULL;
  const size_t size = strlen(path) + 1;
  pthread_mutex_lock(&known->lock);
  if (HASH_COUNT(known->by_path) >= REMEMBERED_LIMIT) file_hashes_free(known);
  HASH_FIND_STR(known->by_path, path, file);
  if (file) {
    file->fact = *fact;
  } else if ((file = calloc(1, sizeof *file + size))) {
    memcpy(file->path, path, size);
    file->fact = *fact;
    HASH_ADD_STR(known->by_path, path, file);
    if (!HASH_WAS_ADDED(file)) free(file);
  }
  pthread_mutex_unlock(&known->lock);
}

static bool hash_file(checker *state, const char *path, file_fact *fact) {
  if (recall_from_memory(state->known, path, fact)) return true;
  if (recall_from_disk(state->db, path, fact)) {
    remember(state->known, path, fact);
    return true;
  }
  const bool settled = stamp_is_settled(&fact->stamp);
  buffer content = {0};
  kiln_error *error = NULL;
  const bool read = file_read(path, FILE_SIZE_LIMIT, &content, &error);
  fact->content = digest_of(buffer_bytes(&content));
  kiln_error_clear(&error);
  buffer_free(&content);
  const file_stamp after = stamp_of(path);
  if (read && settled && stamp_equal(&after, &fact->stamp)) {
    remember(state->known, path, fact);
    state->learnt_bytes += BYTES_PER_OPEN + fact->stamp.size;
    PUSH(&state->memory, state->learnt, (new_fact){arena_text(&state->memory, path), *fact});
  }
  return read;
}

static bool listing_holds(const char *path, const digest *expected) {
  buffer names = {0};
  const bool listed = folder_list(path, &names);
  const digest now = digest_of(buffer_bytes(&names));
  buffer_free(&names);
  return listed && digest_equal(&now, expected);
}

static bool input_holds(checker *state, const job *request, const input *needed, size_t index) {
  char path[PATH_MAX];
  struct stat status;
  if (!job_real_path(request, needed->path, path) || !file_status(path, &status))
    return needed->kind == INPUT_ABSENT;
  if (needed->kind == INPUT_LISTING) return listing_holds(path, &needed->content);
  if (needed->kind == INPUT_FOLDER) return S_ISDIR(status.st_mode);
  file_fact fact = {.stamp = state->stamps[index] = stamp_from(&status)};
  return needed->kind == INPUT_FILE && S_ISREG(status.st_mode) && hash_file(state, path, &fact) &&
         digest_equal(&fact.content, &needed->content) &&
         needed->twin == input_twin(request, needed->path, state->stamps, index);
}

// A hit must not wait for this, nor complain of a cache that cannot be written.
static void store_learnt(checker *state) {
  kiln_error *error = NULL;
  database_enter(state->db, DATABASE_WRITE_IF_FREE, &error);
  EACH(file, state->learnt)
    fact_put(state->db, file->path, (bytes){(const char *)&file->fact, sizeof file->fact});
  database_leave(state->db);
  kiln_error_clear(&error);
}

bool entry_is_fresh(const entry *candidate, const job *request, file_hashes *known, database *db) {
  if (!candidate->inputs.count) return true;
  checker state = {.known = known, .db = db};
  state.stamps = arena_alloc(&state.memory, candidate->inputs.count * sizeof *state.stamps);
  bool fresh = state.stamps != NULL;
  for (size_t i = 0; fresh && i < candidate->inputs.count; i++)
    fresh = input_holds(&state, request, &candidate->inputs.items[i], i);
  if (state.learnt_bytes >= BYTES_WORTH_A_WRITE && !state.memory.failed) store_learnt(&state);
  arena_free(&state.memory);
  return fresh;
}
