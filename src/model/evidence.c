#include "model/evidence.h"

#include <unistd.h>

void evidence_add(evidence *self, const char *path, input_kind kind, const file_stamp *stamp) {
  if (!path_is_embedded(path))
    PUSH(&self->memory, self->paths, (witness){arena_text(&self->memory, path), kind, *stamp});
}

bool evidence_add_job(evidence *self, const job *request, bool source_is_file) {
  arena *memory = &self->memory;
  if (source_is_file)
    evidence_add(self, path_join(memory, request->roots.items[0].path, request->source.name),
                 INPUT_FILE, &request->source_stamp);
  if (self->paths.count && request->working_directory && !request->embedded.count)
    self->folder = arena_text(memory, request->working_directory);
  return self->complete && !memory->failed && !request->probed_files &&
         (!source_is_file || request->source_stamp.inode);
}

static bool still_holds(const witness *seen) {
  struct stat status;
  if (!file_status(seen->path, &status)) return seen->kind == INPUT_ABSENT;
  if (seen->kind == INPUT_FOLDER) return S_ISDIR(status.st_mode);
  const file_stamp now = stamp_from(&status);
  return stamp_equal(&now, &seen->stamp);
}

bool evidence_holds(const evidence *self) {
  char here[PATH_MAX];
  if (self->folder && !(getcwd(here, sizeof here) && text_equal(here, self->folder))) return false;
  EACH(seen, self->paths)
    if (!still_holds(seen)) return false;
  return true;
}
