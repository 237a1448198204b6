#include "worker/file_view.h"

#include "base/file.h"
#include "worker/comgr_files.h"
#include "worker/cut.h"
#include "worker/recovered_headers.h"
#include "worker/system_headers.h"
#include "worker/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Hidden, because the assembler and -include look in the working directory first.
#define JOB_FILES ".files"
#define PARAMETERS_FILE ".parameters"
#define UNMARKED_FILE ".unmarked"
#define STANDARD_FILE ".standard"
#define RECOVERED_FILES ".recovered"
#define EMBEDDED_FILES ".embedded"

static const char standard_header[] = {
#embed "headers/standard.h" suffix(, 0)
};

enum { ALIAS_DEVICE_SHIFT = 44 };

static struct {
  char folder[PATH_MAX];
  const job *request;
  char source[PATH_MAX]; // its copy among the job's files
  const char *hidden;    // a folder, under this spelling alone; or NULL
  strings marked;
  const char *divert_to;
} view;

typedef struct place {
  const char *real; // NULL if nothing can be there
  bool watched;
  size_t alias; // 1 more than the number of its root; 0 outside the roots
  char buffer[PATH_MAX], aliased[PATH_MAX];
} place;

bool file_view_init(kiln_error **error) {
  if (!getcwd(view.folder, sizeof view.folder))
    return FAIL(error, KILN_ERROR_SYSTEM, "the worker's folder is gone");
  return comgr_files_init(error) && cut_init(error) &&
         file_write(STANDARD_FILE, (bytes){standard_header, strlen(standard_header)}, error);
}

static bool put_file(const char *among, const source_file *file, kiln_error **error) {
  arena memory = {};
  struct stat status;
  const char *path = path_join(&memory, among, file->name), *folder = path_folder(&memory, path);
  if (file_status(path, &status) || errno == ENOTDIR)
    error_set(error,
              view.request && job_is_verbatim(view.request) ? KILN_ERROR_UNSUPPORTED
                                                            : KILN_ERROR_INPUT,
              "the name '%s' clashes with another header's or the source's", file->name);
  else if (folder_create(folder, error))
    file_write(path, file->text, error);
  arena_free(&memory);
  return !*error;
}

bool file_view_unpack(job *request, kiln_error **error) {
  // They are the same for every job of the handle that started this worker.
  static bool written;
  if (!written) folder_remove(EMBEDDED_FILES);
  EACH(file, request->embedded)
    if (!written && !put_file(EMBEDDED_FILES, file, error)) return false;
  written = true;
  EACH(root, request->roots)
    if (path_is_embedded(root->path))
      root->path = arena_format(&request->memory, "%s/" EMBEDDED_FILES "%s", view.folder,
                                root->path + strlen(EMBEDDED_ROOT));
  return arena_check(&request->memory, error);
}

bool file_view_begin(const unit *source, kiln_error **error) {
  job *request = source->request;
  view.request = request;
  view.marked = source->marked;
  view.hidden = source->standard ? system_headers_shared_with_libc(&request->memory) : nullptr;
  snprintf(view.source, sizeof view.source, JOB_FILES "/%s", request->source.name);
  if (!job_is_verbatim(request) && !put_file(JOB_FILES, &request->source, error)) return false;
  EACH(header, request->headers)
    if (!put_file(JOB_FILES, header, error)) return false;
  return file_write(PARAMETERS_FILE, source->parameters, error);
}

void file_view_end(void) {
  folder_remove(JOB_FILES);
  // ext4 flushes a file that is truncated and written again, so each job gets a new one.
  unlink(PARAMETERS_FILE);
  view.request = nullptr;
  view.marked = (strings){};
}

void file_view_add_own_headers(buffer *out) {
  kiln_error *error = nullptr;
  buffer_add_text(out, standard_header);
  // It is there only if it has been included.
  file_read(RECOVERED_FILES "/hip/hip_runtime.h", FILE_SIZE_LIMIT, out, &error);
  file_read(RECOVERED_FILES "/hip/hip_version.h", FILE_SIZE_LIMIT, out, &error);
  kiln_error_clear(&error);
}

void file_view_divert_output(const char *path) { view.divert_to = path; }

static bool is_own(const char *path) {
  const size_t size = strlen(view.folder);
  return *path != '/' ||
         (strncmp(path, view.folder, size) == 0 && (!path[size] || path[size] == '/'));
}

// What follows "FOLDER" or "FOLDER/" in a path, where `folder` ends in '/'; or NULL.
static const char *below(const char *path, const char *folder) {
  const size_t size = strlen(folder) - 1;
  if (strncmp(path, folder, size) != 0) return nullptr;
  return !path[size] ? "" : path[size] == '/' ? path + size + 1 : nullptr;
}

static const char *among(const char *folder, const char *name, place *at) {
  const bool fits = snprintf(at->buffer, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
  return fits && !path_escapes(name) && file_exists(at->buffer) ? at->buffer : nullptr;
}

// Most workers never need them.
static const char *among_recovered(const char *name, place *at) {
  static bool written;
  kiln_error *error = nullptr;
  folder_create(RECOVERED_FILES, &error);
  if (!written && text_starts(name, "hip"))
    written = recovered_headers_write(RECOVERED_FILES, &error);
  if (error) fprintf(stderr, "error: %s\n", kiln_error_text(error));
  kiln_error_clear(&error);
  return among(RECOVERED_FILES, name, at);
}

static void locate_in_root(const char *path, size_t root, const char *rest, place *at) {
  at->alias = root + 1;
  // A root always exists, or clang would drop it and never look for what may be put there later.
  // The job's own files lie over the source's folder.
  at->real = !*rest                                  ? "."
             : root || job_is_verbatim(view.request) ? nullptr
                                                     : among(JOB_FILES, rest + 1, at);
  if (at->real) return;
  at->watched = true;
  if (job_real_path(view.request, path, at->buffer)) at->real = at->buffer;
}

static void locate(const char *path, place *at) {
  size_t root = 0;
  const char *rest = nullptr;
  at->real = path;
  at->watched = false;
  at->alias = 0;
  if (!view.request) return;
  if (is_own(path)) {
    // The shared temporary folder lies above this one.
    if (*path != '/' && path_escapes(path)) at->real = nullptr;
  } else if (alias_split(path, &root, &rest)) {
    locate_in_root(path, root, rest, at);
  } else if ((rest = below(path, HEADERS_ALIAS))) {
    at->real = among(JOB_FILES, rest, at);
  } else if ((rest = below(path, RECOVERED_ALIAS))) {
    at->real = among_recovered(rest, at);
  } else if (text_equal(path, STANDARD_ALIAS)) {
    at->real = STANDARD_FILE;
  } else if (view.hidden && text_equal(path, view.hidden)) {
    at->real = nullptr;
  } else if ((rest = below(path, ALIAS_PREFIX))) {
    at->real = text_equal(path, PARAMETERS_ALIAS) ? PARAMETERS_FILE : *rest ? nullptr : ".";
  } else if ((rest = strstr(path, "/" WORKER_FOLDER_PREFIX))) {
    // A prelude names the folder that it was made in, but holds all that it needs from there. That
    // folder reads as empty; were it missing, clang would go on to look at those above it.
    at->real = strchr(rest + 1, '/') ? nullptr : ".";
  } else {
    at->watched = true;
  }
}

static const char *locate_version_file(const char *path, void *user) {
  place *at = user;
  locate(path, at);
  if (at->watched) watch_lookup(path, at->real, LOOKUP_STATUS);
  return at->real;
}

// Another ROCm's headers read as absent. What is recorded for them is their version.
static bool is_foreign(const char *path, const place *at) {
  place version;
  return view.request->language == KILN_LANGUAGE_HIP && !job_is_verbatim(view.request) &&
         at->real && strstr(path, "/hip") && file_exists(at->real) &&
         system_headers_are_foreign(path, locate_version_file, &version);
}

// To HIPRTC in a program, a relative path leads into the program's working directory.
static bool is_in_working_directory(const char *path) {
  return view.request && job_is_verbatim(view.request) && *path != '/' &&
         !text_starts_any(path, KILN_LIST("./comgr-", "comgr-")) && watch_is_for_job(path) &&
         (path_escapes(path) || !file_exists(path));
}

// Reports the lookup, and returns whether there is a real path to try.
static bool look_up(const char *path, lookup_kind kind, place *at) {
  if (is_in_working_directory(path) &&
      snprintf(at->aliased, PATH_MAX, SOURCE_ALIAS "%s", path) < PATH_MAX)
    path = at->aliased;
  locate(path, at);
  if (at->watched && is_foreign(path, at)) *at = (place){};
  if (cut_is_made()) at->watched = false;
  if (at->watched) watch_lookup(path, at->real, kind);
  // #pragma once has to know the source by any path.
  if (at->watched && job_is_source(view.request, path)) at->real = view.source;
  errno = ENOENT;
  return at->real != nullptr;
}

static int open_for_writing(const char *path, int flags, mode_t mode) {
  if (is_own(path) && strstr(path, "/input/")) watch_action_starts();
  return openat(AT_FDCWD, is_own(path) ? comgr_file_to_write(path) : path, flags, mode);
}

static const char *copy_without_mark(const char *real) {
  buffer text = {};
  kiln_error *error = nullptr;
  unlink(UNMARKED_FILE);
  const bool copied = file_read(real, FILE_SIZE_LIMIT, &text, &error) &&
                      file_write(UNMARKED_FILE, text_without_mark(buffer_bytes(&text)), &error);
  kiln_error_clear(&error);
  buffer_free(&text);
  return copied ? UNMARKED_FILE : real;
}

// The code generator reads the files that inline assembly names.
static bool is_bitcode_input(const char *path) {
  const char *extension = strrchr(path, '.');
  return is_own(path) && strstr(path, "/input/") && extension && text_equal(extension, ".bc");
}

int file_view_open(const char *path, int flags, mode_t mode) {
  if (view.request && (flags & O_ACCMODE) != O_RDONLY) return open_for_writing(path, flags, mode);
  if (view.divert_to && is_own(path) && strstr(path, "/output/")) rename(path, view.divert_to);
  place at;
  if (!look_up(path, LOOKUP_OPEN, &at)) return -1;
  if (text_equal(at.real, view.source) || text_equal(at.real, PARAMETERS_FILE) ||
      text_equal(at.real, STANDARD_FILE) || is_bitcode_input(path))
    watch_source_starts();
  if (is_own(path)) at.real = comgr_file_to_read(at.real);
  if (strings_have(view.marked, path)) at.real = copy_without_mark(at.real);
  return openat(AT_FDCWD, is_own(at.real) ? at.real : cut_file_for(path, at.real), flags, mode);
}

int file_view_stat(const char *path, struct stat *status, int flags) {
  place at;
  if (!look_up(path, LOOKUP_STATUS, &at) || fstatat(AT_FDCWD, at.real, status, flags) != 0)
    return -1;
  // clang merges folders with the same inode, and would then look under one root for what belongs
  // to another. That would be recorded wrongly for a request whose roots are not the same folder.
  if (S_ISDIR(status->st_mode)) status->st_dev ^= (dev_t)at.alias << ALIAS_DEVICE_SHIFT;
  return 0;
}

int file_view_access(const char *path, int mode) {
  place at;
  return look_up(path, LOOKUP_STATUS, &at) ? faccessat(AT_FDCWD, at.real, mode, 0) : -1;
}

int file_view_open_folder(const char *path) {
  place at;
  if (!look_up(path, LOOKUP_LIST, &at)) return -1;
  return openat(AT_FDCWD, at.real, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}
