#include "resolve/sources.h"

#include "base/file.h"
#include "resolve/options.h"

kiln_language language_of(const char *name) {
  const char *extension = strrchr(name, '.');
  if (extension && strcasecmp(extension, ".cl") == 0) return KILN_LANGUAGE_OPENCL;
  if (extension && strcasecmp(extension, ".s") == 0) return KILN_LANGUAGE_ASSEMBLY;
  return KILN_LANGUAGE_HIP;
}

// A name is written into an #include line, and becomes a file in the worker's folder.
static bool check_name(const char *what, const char *name, kiln_error **error) {
  const char *last = path_name(name);
  if (text_has_control(name) || strpbrk(name, "\"\\"))
    return FAIL(error, KILN_ERROR_INPUT, "the %s name '%s' holds a quote, a backslash or a %s",
                what, name, "control character");
  if (*name == '/' || path_escapes(name))
    return FAIL(error, KILN_ERROR_INPUT, "the %s name '%s' leads outside its folder", what, name);
  if (!*last || text_equal(last, ".") || text_equal(last, ".."))
    return FAIL(error, KILN_ERROR_INPUT, "the %s name '%s' is not a file's name", what, name);
  return true;
}

// The assembler does not know a byte order mark.
static bytes keep_text(arena *memory, bytes text) {
  text = text_without_mark(text);
  return (bytes){arena_copy(memory, text.data, text.size), text.size};
}

static bool read_embedded(job *to, const job_root *file, buffer *text, kiln_error **error) {
  const source_file *found = embedded_find(to->embedded, file->path);
  if (!found)
    return FAIL(error, KILN_ERROR_INPUT, "%s is not among the embedded files", file->shown);
  buffer_add(text, found->text.data, found->text.size);
  to->source_stamp.inode = 1;
  return !text->failed || FAIL_NO_MEMORY(error);
}

static bool read_source(job *to, const job_root *folder, const char *path, recent_files *recent,
                        kiln_error **error) {
  arena *memory = &to->memory;
  const job_root file = options_locate(to, folder, path);
  buffer text = {};
  if (path_is_embedded(file.path) ? read_embedded(to, &file, &text, error)
                                  : recent_files_read(recent, *folder->path ? file.path : path,
                                                      &text, &to->source_stamp, error))
    to->source.text = keep_text(memory, buffer_bytes(&text));
  if (text_starts_any(buffer_text(&text), KILN_LIST("\xFF\xFE", "\xFE\xFF")))
    error_set(error, KILN_ERROR_INPUT, "%s is saved as UTF-16; save it as UTF-8", file.shown);
  buffer_free(&text);
  to->source.name = path_name(file.path);
  PUSH(memory, to->roots,
       (job_root){path_folder(memory, file.path), path_folder(memory, file.shown)});
  return !*error;
}

static bool read_kernel_source(job *to, const manifest_kernel *kernel, recent_files *recent,
                               kiln_error **error) {
  if (read_source(to, &kernel->settings.folder, kernel->source, recent, error)) return true;
  error_add_context(error, "%s", kernel->source_place);
  return false;
}

bool sources_take_text(arena *memory, source_file *to, const char *name, const char *text,
                       kiln_error **error) {
  const size_t size = strnlen(text, FILE_SIZE_LIMIT + 1);
  if (size > FILE_SIZE_LIMIT)
    return FAIL(error, KILN_ERROR_INPUT, "%s is larger than the limit of %d MiB", name,
                FILE_SIZE_LIMIT >> 20);
  *to = (source_file){.name = arena_text(memory, name),
                      .text = keep_text(memory, (bytes){text, size})};
  return true;
}

static bool take_source(job *to, const kiln_request *request, kiln_error **error) {
  const char *unnamed = request->language == KILN_LANGUAGE_OPENCL     ? "source.cl"
                        : request->language == KILN_LANGUAGE_ASSEMBLY ? "source.s"
                                                                      : "source.hip";
  const char *name = request->name ? request->name : unnamed;
  // A name that cannot stand among the headers keeps its folder only in diagnostics.
  const bool outside = *name == '/' || path_escapes(name);
  PUSH(&to->memory, to->roots, (job_root){"", outside ? path_folder(&to->memory, name) : ""});
  return sources_take_text(&to->memory, &to->source, outside ? path_name(name) : name,
                           request->text, error);
}

bool sources_add_header(job *to, const char *name, const char *text, kiln_error **error) {
  source_file file;
  if (!text) return FAIL(error, KILN_ERROR_INPUT, "the header '%s' has no text", name);
  if (!sources_take_text(&to->memory, &file, name, text, error)) return false;
  PUSH(&to->memory, to->headers, file);
  return true;
}

static bool take_headers(job *to, const kiln_header *headers, kiln_error **error) {
  for (const kiln_header *header = headers; header && header->name; header++)
    if (!check_name("header", header->name, error) ||
        !sources_add_header(to, header->name, header->text, error))
      return false;
  source_files_sort(to->headers);
  return true;
}

bool sources_resolve(job *to, const kiln_request *request, const manifest_kernel *kernel,
                     recent_files *recent, kiln_error **error) {
  const bool read = kernel ? read_kernel_source(to, kernel, recent, error)
                    : request->file
                        ? read_source(to, &(job_root){"", ""}, request->file, recent, error)
                        : take_source(to, request, error);
  if (!read || !check_name("source", to->source.name, error)) return false;
  to->language = request->language ? request->language : language_of(to->source.name);
  return take_headers(to, request->headers, error);
}

bool sources_hash(const manifest_kernel *kernel, source_files embedded, digest_name *hash,
                  kiln_error **error) {
  job reading = {.embedded = embedded};
  const bool readable = read_kernel_source(&reading, kernel, nullptr, error);
  const digest content = digest_of(reading.source.text);
  *hash = digest_to_name(&content);
  arena_free(&reading.memory);
  return readable;
}
