#include "worker/watch.h"

#include "base/table.h"

typedef struct sighting {
  input input;
  bytes text;
  const char *real;
  file_stamp stamp;
  bool driver_only;
  UT_hash_handle hh;
} sighting;

static struct {
  job *request;
  bool in_source, used_system_headers;
  const char *unkeepable;
  sighting *seen;
} watch;

void watch_begin(job *request) {
  watch.request = request;
  watch.in_source = watch.used_system_headers = false;
  watch.unkeepable = "";
}

void watch_action_starts(void) { watch.in_source = false; }

void watch_source_starts(void) { watch.in_source = true; }

void watch_clock_read(void) { watch.unkeepable = USES_CLOCK; }

static void refuse_to_keep(const char *path, const char *cause) {
  watch.unkeepable = arena_format(&watch.request->memory, "%s %s", path, cause);
}

static bool is_named_in(strings texts, const char *path) {
  EACH(text, texts)
    if (strstr(*text, path)) return true;
  return false;
}

// The driver's probes that decide where system headers are sought: which include folders exist, and
// which versions of GCC are installed.
static bool shapes_search_path(const char *path, lookup_kind kind, bool exists) {
  if (kind == LOOKUP_LIST) return strstr(path, "/gcc/") != NULL;
  return !exists && strstr(path, "/include");
}

static bool read_content(sighting *seen, bytes *content) {
  buffer text = {0};
  kiln_error *error = NULL;
  const bool read = seen->input.kind == INPUT_LISTING
                        ? folder_list(seen->real, &text)
                        : file_read(seen->real, FILE_SIZE_LIMIT, &text, &error);
  kiln_error_clear(&error);
  *content = buffer_finish(&text, &watch.request->memory);
  return read;
}

static void add_sighting(const char *path, const char *real, input_kind kind, bool driver_only) {
  arena *memory = &watch.request->memory;
  sighting *seen = arena_alloc(memory, sizeof *seen);
  if (!seen) return;
  *seen = (sighting){.input = {arena_text(memory, path), kind},
                     .real = arena_text(memory, real ? real : ""),
                     .driver_only = driver_only};
  if (kind == INPUT_FILE || kind == INPUT_LISTING) {
    seen->stamp = stamp_of(real);
    if (!read_content(seen, &seen->text)) refuse_to_keep(path, "could not be read");
    seen->input.content = digest_of(seen->text);
  }
  HASH_ADD_KEYPTR(hh, watch.seen, seen->input.path, strlen(seen->input.path), seen);
  if (!HASH_WAS_ADDED(seen)) memory->failed = true;
}

void watch_lookup(const char *path, const char *real, lookup_kind kind) {
  if (!watch.request || text_starts_any(path, KILN_LIST("/dev/urandom", "/proc/", "/sys/"))) return;
  const bool aliased = text_starts(path, ALIAS_PREFIX);
  if (watch.in_source && !aliased) watch.used_system_headers = true;
  const bool matters = aliased || watch.in_source ||
                       (kind == LOOKUP_OPEN && (is_named_in(watch.request->options, path) ||
                                                is_named_in(watch.request->environment, path)));
  sighting *seen = NULL;
  HASH_FIND_STR(watch.seen, path, seen);
  if (seen && matters) seen->driver_only = false;
  if (seen || (!matters && !shapes_search_path(path, kind, false))) return;

  struct stat status;
  const bool exists = real && file_status(real, &status);
  if (!matters && !shapes_search_path(path, kind, exists)) return;
  if (!exists)
    add_sighting(path, real, INPUT_ABSENT, !matters);
  else if (S_ISREG(status.st_mode))
    add_sighting(path, real, INPUT_FILE, !matters);
  else if (!S_ISDIR(status.st_mode))
    refuse_to_keep(path, "is not a regular file");
  else if (kind != LOOKUP_STATUS)
    add_sighting(path, real, kind == LOOKUP_LIST ? INPUT_LISTING : INPUT_FOLDER, !matters);
}

// The compiler read each file just after it was recorded. Had it changed since, the code might be
// filed under content that it was not made from.
static bool is_unchanged(sighting *seen) {
  const file_stamp now = stamp_of(seen->real);
  if (seen->input.kind == INPUT_ABSENT) return !now.inode;
  if (seen->input.kind != INPUT_FILE) return true;
  if (!stamp_equal(&now, &seen->stamp)) return false;
  bytes content;
  return stamp_is_settled(&now) ||
         (read_content(seen, &content) && content.size == seen->text.size &&
          memcmp(content.data, seen->text.data, content.size) == 0);
}

static int by_path(const sighting *a, const sighting *b) {
  return strcmp(a->input.path, b->input.path);
}

const char *watch_end(inputs *found, file_texts *texts) {
  arena *memory = &watch.request->memory;
  *found = (inputs){0};
  *texts = (file_texts){0};
  HASH_SORT(watch.seen, by_path);
  file_stamp *stamps = arena_alloc(memory, HASH_COUNT(watch.seen) * sizeof *stamps);
  for (sighting *seen = watch.seen; seen && stamps; seen = seen->hh.next) {
    if (seen->driver_only && !watch.used_system_headers) continue;
    if (!is_unchanged(seen)) refuse_to_keep(seen->input.path, "changed during the compile");
    if (seen->input.kind == INPUT_FILE) {
      stamps[found->count] = seen->stamp;
      seen->input.twin = input_twin(watch.request, seen->input.path, stamps, found->count);
    }
    PUSH(memory, *found, seen->input);
    PUSH(memory, *texts, seen->input.kind == INPUT_FILE ? seen->text : (bytes){0});
  }
  HASH_CLEAR(hh, watch.seen);
  watch.request = NULL;
  return watch.unkeepable;
}
