#include "store/restore.h"

#include "store/entries.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { ROOT_LIMIT = 1 << 16 };

bool restore_check_owner(const location *place, kiln_error **error) {
  arena memory = {};
  const char *log = place->database ? arena_format(&memory, "%s-wal", place->database) : nullptr;
  EACH_LISTED(path, KILN_LIST(place->database, log, place->seed)) {
    struct stat status;
    if (file_status(*path, &status) &&
        (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)))
      error_set(
          error, KILN_ERROR_INPUT,
          "%s is not yours alone, and the compiler options in it could run code. If you trust "
          "it, export a pack with its sources and replay from that",
          *path);
  }
  struct stat folder;
  if (place->folder && file_status(place->folder, &folder) &&
      (folder.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH)
    error_set(error, KILN_ERROR_INPUT, "anybody can write to %s, and compiler options can run code",
              place->folder);
  arena_free(&memory);
  return !*error;
}

static int by_content(const void *a, const void *b) {
  return memcmp(&((const source_file *)a)->content, &((const source_file *)b)->content,
                DIGEST_SIZE);
}

static bytes text_of(const parcel *stored, const digest *content, kiln_error **error) {
  const source_file *found =
      stored->sources.count ? bsearch(&(source_file){.content = *content}, stored->sources.items,
                                      stored->sources.count, sizeof *found, by_content)
                            : nullptr;
  if (!found)
    error_set(error, KILN_ERROR_NOT_FOUND, "its sources are not stored; a pack needs --sources");
  return found ? found->text : (bytes){"", 0};
}

static void count_roots_in(const char *text, size_t *count) {
  while ((text = strstr(text, ALIAS_PREFIX))) {
    text += strlen(ALIAS_PREFIX);
    *count = MAX(*count, MIN(strtoul(text, nullptr, 10), ROOT_LIMIT) + 1);
  }
}

// Each root lies so deep in a folder of its own that no ".." leads out of that.
static void place_roots(job *to, inputs read, const char *folder) {
  size_t count = 1, depth = 0;
  EACH(option, to->options) count_roots_in(*option, &count);
  EACH(variable, to->environment) count_roots_in(*variable, &count);
  EACH(each, read) {
    size_t climbs = 0;
    for (const char *at = each->path; (at = strstr(at, "/..")); at++) climbs++;
    if (text_starts(each->path, ALIAS_PREFIX)) depth = MAX(depth, climbs);
  }
  const char *padding = "";
  while (depth--) padding = arena_format(&to->memory, "%s/.below", padding);
  for (size_t i = 0; i < count; i++)
    PUSH(&to->memory, to->roots,
         (job_root){arena_format(&to->memory, "%s/%zu%s", folder, i, padding), ""});
}

static bool place_of(job *to, const char *path, char real[PATH_MAX], kiln_error **error) {
  return text_starts(path, ALIAS_PREFIX) &&
         alias_split(path, &(size_t){}, &(const char *){nullptr}) &&
         job_real_path(to, path, real) && folder_create(path_folder(&to->memory, real), error);
}

// The path of the file that this one is the same as, or NULL.
static const char *twin_of(job *to, inputs read, const input *file, kiln_error **error) {
  char real[PATH_MAX];
  if (file->twin == TWIN_NONE || file->twin >= TWIN_FIRST_INPUT + read.count) return nullptr;
  const bool is_source = file->twin == TWIN_SOURCE;
  const char *path = is_source ? arena_format(&to->memory, SOURCE_ALIAS "%s", to->source.name)
                               : read.items[file->twin - TWIN_FIRST_INPUT].path;
  if (path_escapes(to->source.name) || !place_of(to, path, real, error)) return nullptr;
  if (is_source && !file_exists(real)) file_write(real, to->source.text, error);
  return arena_text(&to->memory, real);
}

// The folder of a file that was absent is made too, so that the compiler looks as it did.
static void lay_out(job *to, const parcel *stored, kiln_error **error) {
  const inputs read = stored->value->inputs;
  char real[PATH_MAX];
  EACH(each, read) {
    if (*error || !place_of(to, each->path, real, error) || each->kind == INPUT_ABSENT ||
        file_exists(real))
      continue;
    const char *twin = twin_of(to, read, each, error);
    if (each->kind != INPUT_FILE)
      folder_create(real, error);
    else if (!twin || (link(twin, real) != 0 && !file_exists(real)))
      file_write(real, text_of(stored, &each->content, error), error);
  }
}

// The variants of a sweep share one.
static const char *folder_for(job *to, inputs read, const char *parent) {
  buffer listed = {};
  codec io = codec_writer(&listed);
  CODEC_VECTOR(&io, read, input_codec);
  codec_text(&io, &to->source.name);
  const digest hash = digest_of_pair(&to->source.content, buffer_finish(&listed, &to->memory));
  const digest_name name = digest_to_name(&hash);
  return path_join(&to->memory, parent, name.text);
}

static bool fill(job *to, parcel *stored, const char *parent, kiln_error **error) {
  const entry *made = stored->value;
  codec io = codec_reader(stored->identity, &to->memory);
  job_codec_identity(&io, to);
  to->asked = made->asked;
  to->kernel = arena_text(&to->memory, made->summary.kernel);
  EACH_LISTED(param, made->summary.params)
    PUSH(&to->memory, to->params, arena_text(&to->memory, *param));
  to->source.text = text_of(stored, &to->source.content, error);
  EACH(header, to->headers) header->text = text_of(stored, &header->content, error);
  const char *folder = folder_for(to, made->inputs, parent);
  place_roots(to, made->inputs, folder);
  if (arena_check(&to->memory, error) && !*error && !file_exists(folder)) {
    lay_out(to, stored, error);
    if (*error) folder_remove(folder);
  }
  arena_absorb(&to->memory, &stored->memory);
  return !*error;
}

job *restore_job(database *from, const char *key, const char *folder, kiln_error **error) {
  parcel stored;
  database_enter(from, DATABASE_READ, error);
  if (!entries_get(from, entries_by_prefix(from, key), true, &stored))
    error_set(error, KILN_ERROR_NOT_FOUND, "the entry is no longer there");
  job *restored = database_leave(from) ? job_new() : nullptr;
  if (!restored) error_set_no_memory(error);
  if (restored && !fill(restored, &stored, folder, error)) {
    job_release(restored);
    restored = nullptr;
  }
  parcel_free(&stored);
  return restored;
}
