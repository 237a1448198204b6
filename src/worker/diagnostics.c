#include "worker/diagnostics.h"

#include "base/file.h"
#include "worker/unit.h"

#include <stdio.h>
#include <unistd.h>

// More than anybody reads, and every hit would have to load it.
enum { LOG_LIMIT = 4 << 20 };

// The assembler and LLVM's passes print instead of logging. Standard error is a file in memory.
static void take_printed(buffer *out) {
  fflush(NULL);
  const off_t size = lseek(STDERR_FILENO, 0, SEEK_END);
  if (size <= 0) return;
  const size_t kept = size < LOG_LIMIT ? (size_t)size : LOG_LIMIT;
  char *room = buffer_extend(out, kept);
  if (room && (pread(STDERR_FILENO, room, kept, 0) < 0 || ftruncate(STDERR_FILENO, 0) != 0))
    out->size -= kept;
}

static bool is_about_stub(job *request, const char *line) {
  const char *from_stub =
      arena_format(&request->memory, "In file included from %s:1:", request->source.name);
  return text_equal(line, from_stub) || text_starts(line, "In file included from <built-in>") ||
         (text_starts(line, "Included from ") && strstr(line, UNIT_NAME));
}

// Drops each "./comgr-XXXXXX/input/" and its like, with any folders before it.
static void add_without_temporary_folders(buffer *out, const char *line) {
  for (const char *found; (found = strstr(line, "/comgr-"));) {
    const char *start = found, *folder = strchr(found + 1, '/'), *end = NULL;
    if (folder && text_starts_any(folder, KILN_LIST("/input/", "/output/", "/include/")))
      end = strchr(folder + 1, '/') + 1;
    while (end && start > line && !strchr(" '\"(", start[-1])) start--;
    buffer_add(out, line, (size_t)(start - line) + !end);
    line = end ? end : found + 1;
  }
  buffer_format(out, "%s\n", line);
}

const char *diagnostics_finish(job *request, const buffer *log) {
  buffer all = {0}, clean = {0};
  take_printed(&all);
  buffer_add(&all, log->data, log->size);
  // HIPRTC joins the logs of its actions with their terminators.
  for (char *line = all.data, *next; line && line < all.data + all.size; line = next) {
    next = line + strcspn(line, "\n");
    *next++ = '\0';
    if (clean.size > LOG_LIMIT) {
      buffer_add_text(&clean, "[the log is cut short here]\n");
      break;
    }
    if (*line && !is_about_stub(request, line)) add_without_temporary_folders(&clean, line);
  }
  buffer_free(&all);
  return buffer_finish(&clean, &request->memory).data;
}
