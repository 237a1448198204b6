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
  const job *request;
  evidence *seen;
  bool unsettled;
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
  hashed_file *file = nullptr;
  pthread_mutex_lock(&known->lock);
  HASH_FIND_STR(known->by_path, path, file);
  const bool holds = file && stamp_equal(&file->fact.stamp, &fact->stamp);
  if (holds) *fact = file->fact;
  pthread_mutex_unlock(&known->lock);
  return holds;
}

static bool recall_from_disk(database *db, const char *path, file_fact *fact) {
  kiln_error *error = nullptr;
  file_fact stored = {};
  database_enter(db, DATABASE_GLANCE, &error);
  const bytes found = fact_get(db, path);
  if (found.size == sizeof stored) memcpy(&stored, found.data, sizeof stored);
  database_leave(db);
  database_tolerate(db, &error);
  if (!stamp_equal(&stored.stamp, &fact->stamp)) return false;
  *fact = stored;
  return true;
}

static void remember(file_hashes *known, const char *path, const file_fact *fact) {
  hashed_file *file = nullptr;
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

static bool read_content(const char *path, input_kind kind, digest *hash) {
  buffer content = {};
  kiln_error *error = nullptr;
  const bool read = kind == INPUT_LISTING ? folder_list(path, &content)
                                          : file_read(path, FILE_SIZE_LIMIT, &content, &error);
  *hash = digest_of(buffer_bytes(&content));
  kiln_error_clear(&error);
  buffer_free(&content);
  return read;
}

// Zeros if it cannot be read.
static digest hash_content(checker *state, const char *path, input_kind kind, file_stamp stamp) {
  file_fact fact = {stamp};
  if (recall_from_memory(state->known, path, &fact)) return fact.content;
  const bool settled = stamp_is_settled(&stamp);
  if (settled && recall_from_disk(state->known->db, path, &fact)) {
    remember(state->known, path, &fact);
    return fact.content;
  }
  if (!read_content(path, kind, &fact.content)) return (digest){};
  const file_stamp after = stamp_of(path);
  if (settled && stamp_equal(&after, &stamp)) {
    remember(state->known, path, &fact);
    state->learnt_bytes += BYTES_PER_OPEN + stamp.size;
    PUSH(&state->memory, state->learnt, (new_fact){arena_text(&state->memory, path), fact});
  } else {
    state->unsettled = true;
  }
  return fact.content;
}

static input observe(checker *state, const input *needed, size_t index) {
  char path[PATH_MAX];
  struct stat status;
  input now = {needed->path, INPUT_ABSENT};
  file_stamp stamp = {};
  if (!job_real_path(state->request, needed->path, path)) return now;
  if (job_file_status(state->request, path, &status)) {
    stamp = stamp_from(&status);
    now.kind = !S_ISDIR(status.st_mode)        ? INPUT_FILE
               : needed->kind == INPUT_LISTING ? INPUT_LISTING
                                               : INPUT_FOLDER;
    if (now.kind == INPUT_FILE && path_is_embedded(path))
      now.content = embedded_find(state->request->embedded, path)->content;
    else if (S_ISREG(status.st_mode) || now.kind == INPUT_LISTING)
      now.content = hash_content(state, path, now.kind, stamp);
  }
  if (now.kind == INPUT_FILE) {
    state->stamps[index] = stamp;
    now.twin = input_twin(state->request, needed->path, state->stamps, index);
  }
  if (state->seen) evidence_add(state->seen, path, now.kind, &stamp);
  return now;
}

// As observe, but what is forgiven reads as unchanged.
static input observe_leniently(checker *state, const entry *candidate, size_t index) {
  const input *needed = &candidate->inputs.items[index];
  const bool forgivable = candidate->leniency && !text_starts(needed->path, ALIAS_PREFIX);
  if (forgivable && candidate->leniency == LENIENCY_SYSTEM &&
      text_starts_any(needed->path, KILN_LIST("/usr/", "/lib", "/opt/rocm")))
    return *needed;
  const input now = observe(state, needed, index);
  return forgivable && now.kind == INPUT_ABSENT ? *needed : now;
}

// A hit must not wait for this, nor complain of a cache that cannot be written.
static void store_learnt(checker *state) {
  database *db = state->known->db;
  kiln_error *error = nullptr;
  database_enter(db, DATABASE_WRITE_IF_FREE, &error);
  facts_limit_files(db, state->known->most_stored);
  EACH(file, state->learnt)
    fact_put(db, file->path, (bytes){(const char *)&file->fact, sizeof file->fact});
  database_leave(db);
  kiln_error_clear(&error);
}

static bool begin(checker *state, const entry *candidate) {
  state->stamps = arena_alloc(&state->memory, candidate->inputs.count * sizeof *state->stamps);
  return state->stamps != nullptr;
}

static void end(checker *state) {
  if (state->learnt_bytes >= BYTES_WORTH_A_WRITE && !state->memory.failed) store_learnt(state);
  arena_free(&state->memory);
}

bool entry_is_fresh(const entry *candidate, const job *request, file_hashes *known,
                    evidence *seen) {
  checker state = {known, request, seen};
  bool fresh = !candidate->inputs.count || begin(&state, candidate);
  for (size_t i = 0; fresh && i < candidate->inputs.count; i++) {
    const input now = observe_leniently(&state, candidate, i);
    fresh = input_equal(&now, &candidate->inputs.items[i]);
  }
  if (seen) seen->complete = fresh && !state.unsettled;
  end(&state);
  return fresh;
}

inputs entry_inputs_now(const entry *candidate, const job *request, file_hashes *known,
                        arena *memory) {
  checker state = {known, request};
  inputs now = {};
  if (!begin(&state, candidate)) memory->failed = true;
  for (size_t i = 0; !memory->failed && i < candidate->inputs.count; i++)
    PUSH(memory, now, observe_leniently(&state, candidate, i));
  end(&state);
  return now;
}

static bool read_text(const job *request, const input *needed, arena *memory, bytes *text) {
  char path[PATH_MAX];
  buffer content = {};
  kiln_error *error = nullptr;
  if (!job_real_path(request, needed->path, path)) return false;
  const source_file *embedded =
      path_is_embedded(path) ? embedded_find(request->embedded, path) : nullptr;
  if (!embedded) file_read(path, FILE_SIZE_LIMIT, &content, &error);
  kiln_error_clear(&error);
  *text = embedded ? embedded->text : buffer_finish(&content, memory);
  const digest hash = digest_of(*text);
  return digest_equal(&hash, &needed->content);
}

file_texts entry_read_texts(const entry *candidate, const job *request, arena *memory) {
  file_texts texts = {};
  EACH(needed, candidate->inputs) {
    bytes text = {};
    if (input_is_users(needed) && !read_text(request, needed, memory, &text)) return (file_texts){};
    PUSH(memory, texts, text);
  }
  return texts;
}
