#include "api/fingerprint.h"

#include "resolve/options.h"

#include <xxhash.h>

// With its terminator, and a mark that tells it from NULL and from the end of a list.
static void add_text(buffer *out, const char *text) {
  const size_t size = text ? strlen(text) + 1 : 0;
  char *room = buffer_extend(out, size + 1);
  if (!room) return;
  room[0] = text ? '+' : '-';
  if (text) memcpy(room + 1, text, size);
}

static void add_list(buffer *out, const char *const *list) {
  EACH_LISTED(item, list) add_text(out, *item);
  add_text(out, nullptr);
}

// This never leaves the process, where 128 bits of XXH3 are enough.
static void add_content(buffer *out, const char *text) {
  const XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
  buffer_add(out, &hash, sizeof hash);
}

static void add_variable(void *user, const char *variable) { add_text(user, variable); }

void fingerprint_request(const kiln_request *request, const gpu *device, const toolchain *tools,
                         buffer *out) {
  if (!(request->timeout_seconds >= 0)) return;
  const uint64_t numbers[] = {(uintptr_t)device, (uintptr_t)tools,  request->text != nullptr,
                              request->language, request->compiler, request->dialect,
                              request->wave,     request->cu_mode,  request->early_inline};
  buffer_add(out, numbers, sizeof numbers);
  if (request->text) add_content(out, request->text);
  add_text(out, request->kernel);
  add_text(out, request->file);
  add_text(out, request->name);
  add_text(out, request->target);
  for (const kiln_header *header = request->headers; header && header->name; header++) {
    add_text(out, header->name);
    if (!header->text) out->failed = true;
    if (header->text) add_content(out, header->text);
  }
  add_text(out, nullptr);
  add_list(out, request->params);
  add_list(out, request->entries);
  add_list(out, request->include);
  add_list(out, request->options);
  add_list(out, request->expect);
  add_list(out, request->size);
  options_visit_environment(add_variable, out);
  if (out->failed) buffer_free(out);
}

bool fingerprint_suffices(const job *request, const entry *found) {
  char path[PATH_MAX];
  EACH(needed, found->inputs)
    if (job_real_path(request, needed->path, path) && !path_is_embedded(path)) return false;
  const char *folder = request->roots.items[0].path;
  return (!*folder || path_is_embedded(folder)) && !request->probed_files && !found->unkeepable;
}
