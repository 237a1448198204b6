#include "worker/watch.h"

#include "base/table.h"
#include "worker/libraries.h"

typedef struct sighting {
  input input;
  bytes text;
  const char *real;
  file_stamp stamp;
  bool driver_only;
  UT_hash_handle hh;
} sighting;

static watch *current;

// The standard dialect reads hundreds of system headers in every compile. They are hashed once.
static struct {
  arena memory;
  sighting *by_path;
} system_files;

void watch_begin(watch *state, job *request) {
  *state = (watch){.request = request, .unkeepable = "", .outer = current};
  current = state;
}

void watch_action_starts(void) {
  if (current) current->in_source = false;
}

void watch_source_starts(void) {
  if (current) current->in_source = true;
}

void watch_clock_read(void) {
  if (current) current->unkeepable = USES_CLOCK;
}

static void refuse_to_keep(const char *path, const char *cause) {
  current->unkeepable = arena_format(&current->request->memory, "%s %s", path, cause);
}

static bool is_named_in(strings texts, const char *path) {
  EACH(text, texts)
    if (strstr(*text, path)) return true;
  return false;
}

bool watch_is_for_job(const char *path) {
  return current && (current->in_source || is_named_in(current->request->options, path) ||
                     is_named_in(current->request->environment, path));
}

// The driver's probes that decide where system headers are sought: which include folders exist, and
// which versions of GCC are installed.
static bool shapes_search_path(const char *path, lookup_kind kind, bool exists) {
  if (kind == LOOKUP_LIST) return strstr(path, "/gcc/") != nullptr;
  return !exists && strstr(path, "/include");
}

static bool read_content(sighting *seen, bytes *content) {
  buffer text = {};
  kiln_error *error = nullptr;
  const bool read = seen->input.kind == INPUT_LISTING
                        ? folder_list(seen->real, &text)
                        : file_read(seen->real, FILE_SIZE_LIMIT, &text, &error);
  kiln_error_clear(&error);
  *content = buffer_finish(&text, &current->request->memory);
  return read;
}

static void remember_system_file(sighting *known, const sighting *seen) {
  if (!known && (known = arena_alloc(&system_files.memory, sizeof *known))) {
    known->real = arena_text(&system_files.memory, seen->real);
    HASH_ADD_KEYPTR(hh, system_files.by_path, known->real, strlen(known->real), known);
  }
  if (!known) return;
  known->stamp = seen->stamp;
  known->input.content = seen->input.content;
}

static void hash_content(sighting *seen) {
  // NVRTC's headers are searched for the clock's macros, so their text is always needed.
  const bool lasting = seen->input.kind == INPUT_FILE && !compiler_is_nvrtc() &&
                       !text_starts(seen->input.path, ALIAS_PREFIX) &&
                       stamp_is_settled(&seen->stamp);
  sighting *known = nullptr;
  if (lasting) HASH_FIND_STR(system_files.by_path, seen->real, known);
  if (known && stamp_equal(&known->stamp, &seen->stamp)) {
    seen->input.content = known->input.content;
    return;
  }
  const bool read = read_content(seen, &seen->text);
  seen->input.content = digest_of(seen->text);
  if (!read) refuse_to_keep(seen->input.path, "could not be read");
  if (read && lasting) remember_system_file(known, seen);
}

// `status` is NULL if nothing is there. Returns NULL if that tells nothing.
static sighting *sight(const char *path, const char *real, const struct stat *status,
                       lookup_kind kind) {
  arena *memory = &current->request->memory;
  const bool is_file = status && S_ISREG(status->st_mode);
  if (status && !is_file && !S_ISDIR(status->st_mode)) {
    refuse_to_keep(path, "is not a regular file");
    return nullptr;
  }
  sighting *seen =
      status && !is_file && kind == LOOKUP_STATUS ? nullptr : arena_alloc(memory, sizeof *seen);
  if (!seen) return nullptr;
  seen->input = (input){arena_text(memory, path), !status               ? INPUT_ABSENT
                                                  : is_file             ? INPUT_FILE
                                                  : kind == LOOKUP_LIST ? INPUT_LISTING
                                                                        : INPUT_FOLDER};
  seen->real = arena_text(memory, real ? real : "");
  if (is_file) seen->stamp = stamp_from(status);
  if (is_file || seen->input.kind == INPUT_LISTING) hash_content(seen);
  return seen;
}

static sighting *find(const char *path) {
  sighting *seen = nullptr;
  HASH_FIND_STR(current->seen, path, seen);
  return seen;
}

static void record(sighting *seen) {
  HASH_ADD_KEYPTR(hh, current->seen, seen->input.path, strlen(seen->input.path), seen);
  if (!HASH_WAS_ADDED(seen)) current->request->memory.failed = true;
}

void watch_lookup(const char *path, const char *real, lookup_kind kind) {
  // clang 21 looks for Apple's SDK when it loads a prelude.
  if (!current ||
      text_starts_any(path, KILN_LIST("/dev/urandom", "/proc/", "/sys/", "/SDKSettings.json")))
    return;
  const bool aliased = text_starts(path, ALIAS_PREFIX);
  if (current->in_source && !aliased) current->used_system_headers = true;
  const bool matters =
      aliased || current->in_source || (kind == LOOKUP_OPEN && watch_is_for_job(path));
  sighting *seen = find(path);
  if (seen && matters) seen->driver_only = false;
  if (seen || (!matters && !shapes_search_path(path, kind, false))) return;

  struct stat status;
  const bool exists = real && file_status(real, &status);
  if (!matters && !shapes_search_path(path, kind, exists)) return;
  if (!(seen = sight(path, real, exists ? &status : nullptr, kind))) return;
  seen->driver_only = !matters;
  record(seen);
}

bool watch_adopt(inputs needed) {
  VECTOR(sighting *) added = {};
  EACH(each, needed) {
    char real[PATH_MAX];
    struct stat status;
    sighting *seen = find(each->path);
    if (!seen) {
      const bool placed = job_real_path(current->request, each->path, real);
      seen = sight(each->path, placed ? real : nullptr,
                   placed && file_status(real, &status) ? &status : nullptr,
                   each->kind == INPUT_LISTING ? LOOKUP_LIST : LOOKUP_OPEN);
      PUSH(&current->request->memory, added, seen);
    }
    if (!seen || seen->input.kind != each->kind ||
        !digest_equal(&seen->input.content, &each->content))
      return false;
  }
  EACH(seen, added) record(*seen);
  current->used_system_headers |= needed.count > 0;
  return true;
}

bool watch_any_text(bool (*test)(bytes text)) {
  for (const sighting *seen = current->seen; seen; seen = seen->hh.next)
    if (input_is_users(&seen->input) && test(seen->text)) return true;
  return false;
}

// The compiler read each file just after it was recorded. Had it changed since, the code might be
// filed under content that it was not made from.
static bool is_unchanged(sighting *seen) {
  const file_stamp now = stamp_of(seen->real);
  if (seen->input.kind == INPUT_ABSENT) return !now.inode;
  if (seen->input.kind != INPUT_FILE) return true;
  if (!stamp_equal(&now, &seen->stamp)) return false;
  // A file that has settled only now may have been edited unseen just after it was recorded.
  bytes content;
  return !seen->text.data || (read_content(seen, &content) && content.size == seen->text.size &&
                              memcmp(content.data, seen->text.data, content.size) == 0);
}

static int by_path(const sighting *a, const sighting *b) {
  return strcmp(a->input.path, b->input.path);
}

const char *watch_end(inputs *found, file_texts *texts) {
  watch *ended = current;
  arena *memory = &ended->request->memory;
  *found = (inputs){};
  *texts = (file_texts){};
  HASH_SORT(ended->seen, by_path);
  file_stamp *stamps = arena_alloc(memory, HASH_COUNT(ended->seen) * sizeof *stamps);
  for (sighting *seen = ended->seen; seen && stamps; seen = seen->hh.next) {
    if (seen->driver_only && !ended->used_system_headers) continue;
    if (!is_unchanged(seen)) refuse_to_keep(seen->input.path, "changed during the compile");
    if (seen->input.kind == INPUT_FILE) {
      stamps[found->count] = seen->stamp;
      seen->input.twin = input_twin(ended->request, seen->input.path, stamps, found->count);
    }
    PUSH(memory, *found, seen->input);
    PUSH(memory, *texts,
         input_is_users(&seen->input) || compiler_is_nvrtc() ? seen->text : (bytes){});
  }
  HASH_CLEAR(hh, ended->seen);
  current = ended->outer;
  return ended->unkeepable;
}
