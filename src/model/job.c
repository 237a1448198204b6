#include "model/job.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const measure_names[] = {"spills", "scratch", "vgprs", "sgprs",
                                     "lds",    "calls",   "wave",  nullptr};

job *job_new(void) {
  job *made = arena_new_owner(sizeof *made);
  if (made) atomic_init(&made->references, 1);
  return made;
}

job *job_retain(job *shared) {
  shared->references++;
  return shared;
}

void job_release(job *shared) {
  if (shared && --shared->references == 0) arena_free(&shared->memory);
}

static void codec_file_identity(codec *io, source_file *file) {
  codec_text(io, &file->name);
  codec_digest(io, &file->content);
}

static void codec_target(codec *io, target *gpu) {
  const char *id = gpu->id;
  codec_text(io, &id);
  kiln_error *error = nullptr;
  if (!io->out && !target_parse(id, gpu, &error)) io->failed = true;
  kiln_error_clear(&error);
}

void job_codec_identity(codec *io, job *value) {
  if (codec_number(io, JOB_MEANING) != JOB_MEANING) io->failed = true;
  CODEC_NUMBER(io, value->language);
  CODEC_NUMBER(io, value->compiler);
  CODEC_NUMBER(io, value->dialect);
  CODEC_NUMBER(io, value->early_inline);
  codec_target(io, &value->target);
  codec_file_identity(io, &value->source);
  CODEC_VECTOR(io, value->headers, codec_file_identity);
  codec_strings(io, &value->macros);
  codec_strings(io, &value->instances);
  codec_strings(io, &value->options);
  codec_strings(io, &value->environment);
}

bool job_seal(job *unsealed, kiln_error **error) {
  if (!arena_check(&unsealed->memory, error)) return false;
  unsealed->source.content = digest_of_familiar(unsealed->source.text);
  EACH(header, unsealed->headers) header->content = digest_of_familiar(header->text);
  buffer identity = {};
  codec io = codec_writer(&identity);
  job_codec_identity(&io, unsealed);
  unsealed->identity = buffer_finish(&identity, &unsealed->memory);
  unsealed->hash = digest_of(unsealed->identity);
  return arena_check(&unsealed->memory, error);
}

strings job_portable_variables(arena *memory, strings environment, bool with_folders) {
  const char *const *folders = KILN_LIST(
      "CPATH=", "CPLUS_INCLUDE_PATH=", "C_INCLUDE_PATH=", "HIP_PATH=", "LLVM_PATH=", "ROCM_PATH=");
  strings kept = {};
  EACH(variable, environment)
    if (!text_starts(*variable, "SOURCE_DATE_EPOCH=") &&
        (with_folders || !text_starts_any(*variable, folders)))
      PUSH(memory, kept, *variable);
  return kept;
}

digest job_portable_hash(const job *request) {
  if (request->identity.size && !request->environment.count) return request->hash;
  job portable = {};
  memcpy(&portable.language, &request->language,
         offsetof(job, environment) - offsetof(job, language));
  portable.environment = job_portable_variables(&portable.memory, request->environment, false);
  buffer identity = {};
  codec io = codec_writer(&identity);
  job_codec_identity(&io, &portable);
  const digest hash =
      portable.memory.failed || identity.failed ? (digest){} : digest_of(buffer_bytes(&identity));
  buffer_free(&identity);
  arena_free(&portable.memory);
  return hash;
}

static void codec_embedded(codec *io, source_file *file) {
  codec_text(io, &file->name);
  codec_bytes(io, &file->text);
}

static void codec_root(codec *io, job_root *root) { codec_text(io, &root->path); }

void asked_modes_codec(codec *io, asked_modes *value) {
  CODEC_NUMBER(io, value->wave);
  CODEC_NUMBER(io, value->cu_mode);
}

void job_codec(codec *io, job *value) {
  job_codec_identity(io, value);
  codec_digest(io, &value->hash);
  asked_modes_codec(io, &value->asked);
  codec_bytes(io, &value->source.text);
  EACH(header, value->headers) codec_bytes(io, &header->text);
  CODEC_VECTOR(io, value->roots, codec_root);
  CODEC_NUMBER(io, value->is_batch);
  CODEC_VECTOR(io, value->embedded, codec_embedded);
}

bool alias_split(const char *path, size_t *root, const char **rest) {
  if (!text_starts(path, ALIAS_PREFIX)) return false;
  const char *digits = path + strlen(ALIAS_PREFIX);
  *rest = digits + strspn(digits, "0123456789");
  *root = strtoul(digits, nullptr, 10);
  return *rest != digits && (!**rest || **rest == '/');
}

bool job_real_path(const job *owner, const char *path, char real[PATH_MAX]) {
  size_t root = 0;
  const char *rest = nullptr;
  if (!alias_split(path, &root, &rest)) return snprintf(real, PATH_MAX, "%s", path) < PATH_MAX;
  return root < owner->roots.count && *owner->roots.items[root].path &&
         snprintf(real, PATH_MAX, "%s%s", owner->roots.items[root].path, rest) < PATH_MAX;
}

bool job_file_status(const job *owner, const char *real, struct stat *status) {
  return path_is_embedded(real) ? embedded_status(owner->embedded, real, status)
                                : file_status(real, status);
}

bool job_is_source(const job *owner, const char *path) {
  char real[PATH_MAX], alias[PATH_MAX];
  struct stat found, source;
  if (job_is_verbatim(owner) || !text_equal(path_name(path), owner->source.name) ||
      !job_real_path(owner, path, real) || !job_file_status(owner, real, &found))
    return false;
  snprintf(alias, sizeof alias, SOURCE_ALIAS "%s", owner->source.name);
  return job_real_path(owner, alias, real) && job_file_status(owner, real, &source) &&
         found.st_ino == source.st_ino && found.st_dev == source.st_dev;
}

// Appends what stands for the alias that `text` starts with, and returns what follows the alias.
static const char *show_alias(const job *owner, const char *text, buffer *out) {
  size_t root = 0;
  const char *rest = nullptr;
  if (text_starts(text, HEADERS_ALIAS)) return text + strlen(HEADERS_ALIAS);
  if (!alias_split(text, &root, &rest) || !*rest) return text + strlen(ALIAS_PREFIX);
  const char *shown = owner && root < owner->roots.count ? owner->roots.items[root].shown : "";
  buffer_format(out, "%s%s", shown, *path_name(shown) ? "/" : "");
  return rest + 1;
}

const char *job_show_paths(const job *owner, arena *memory, const char *text) {
  if (!strstr(text, ALIAS_PREFIX)) return text;
  buffer shown = {};
  for (const char *alias; (alias = strstr(text, ALIAS_PREFIX));) {
    buffer_add(&shown, text, (size_t)(alias - text));
    text = show_alias(owner, alias, &shown);
  }
  buffer_add_text(&shown, text);
  return buffer_finish(&shown, memory).data;
}
