#include "model/embedded.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>

static int compare_names(const void *a, const void *b) {
  return strcmp(((const source_file *)a)->name, ((const source_file *)b)->name);
}

void source_files_sort(source_files files) {
  if (files.count) qsort(files.items, files.count, ITEM_SIZE(files), compare_names);
}

static bool is_plain_path(arena *memory, const char *name) {
  const strings parts = strings_split(memory, name, "/");
  return !strings_have(parts, "") && !strings_have(parts, ".") && !strings_have(parts, "..");
}

source_files embedded_copy(arena *memory, const kiln_header *given, kiln_error **error) {
  source_files files = {};
  arena scratch = {};
  for (; given && given->name && !*error; given++) {
    if (!given->text || !is_plain_path(&scratch, given->name)) {
      error_set(error, KILN_ERROR_INPUT,
                "the embedded file '%s' needs a text, and a relative path without . or ..",
                given->name);
      break;
    }
    const bytes text = {arena_text(memory, given->text), strlen(given->text)};
    if (arena_check(memory, error))
      PUSH(memory, files, (source_file){arena_text(memory, given->name), text, digest_of(text)});
  }
  arena_free(&scratch);
  source_files_sort(files);
  for (size_t i = 1; i < files.count; i++)
    if (text_equal(files.items[i - 1].name, files.items[i].name))
      error_set(error, KILN_ERROR_INPUT, "the embedded file '%s' is given twice",
                files.items[i].name);
  return files;
}

bool path_is_embedded(const char *path) {
  return text_starts(path, EMBEDDED_ROOT) &&
         (!path[strlen(EMBEDDED_ROOT)] || path[strlen(EMBEDDED_ROOT)] == '/');
}

// The first whose name is not before this one, or NULL.
static const source_file *first_from(source_files files, const char *name) {
  size_t low = 0;
  for (size_t high = files.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (strcmp(files.items[middle].name, name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low < files.count ? &files.items[low] : nullptr;
}

// Goes part by part as a file system would, so that "none/../a.h" is not found. Leaves a folder's
// name ending in '/'.
static bool walk(source_files files, const char *path, const source_file **file) {
  char name[PATH_MAX + 1] = "";
  size_t size = 0;
  *file = nullptr;
  for (const char *at = path + strlen(EMBEDDED_ROOT); *at;) {
    const size_t part = strcspn(++at, "/");
    if (*file || size + part >= PATH_MAX) return false;
    if (part == 2 && text_starts(at, "..")) {
      if (!size) return false;
      for (size--; size && name[size - 1] != '/';) size--;
    } else if (part > 1 || (part && *at != '.')) {
      memcpy(name + size, at, part);
      name[size += part] = '\0';
      const source_file *found = first_from(files, name);
      if (found && text_equal(found->name, name)) *file = found;
      memcpy(name + size++, "/", 2);
      if (!*file && !((found = first_from(files, name)) && text_starts(found->name, name)))
        return false;
    }
    at += part;
  }
  return true;
}

const source_file *embedded_find(source_files files, const char *path) {
  const source_file *file = nullptr;
  return walk(files, path, &file) ? file : nullptr;
}

bool embedded_status(source_files files, const char *path, struct stat *status) {
  const source_file *file = nullptr;
  if (!walk(files, path, &file)) return false;
  *status = (struct stat){.st_dev = (dev_t)-1,
                          .st_ino = file ? (ino_t)(file - files.items) + 2 : 1,
                          .st_mode = file ? S_IFREG : S_IFDIR};
  return true;
}
