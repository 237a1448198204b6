#include "worker/diagnostics.h"

#include "model/protocol.h"
#include "worker/file_view.h"
#include "worker/libraries.h"
#include "worker/unit.h"

#include <stdio.h>
#include <unistd.h>

// More than anybody reads, and every hit would have to load it.
enum { LOG_LIMIT = 4 << 20 };

// The assembler and LLVM's passes print instead of logging. Standard error is a file in memory.
static void take_printed(buffer *out) {
  fflush(nullptr);
  const off_t size = lseek(STDERR_FILENO, 0, SEEK_END);
  if (size <= 0) return;
  const size_t kept = size < LOG_LIMIT ? (size_t)size : LOG_LIMIT;
  char *room = buffer_extend(out, kept);
  if (room && (pread(STDERR_FILENO, room, kept, 0) < 0 || ftruncate(STDERR_FILENO, 0) != 0))
    out->size -= kept;
}

static bool is_about_plumbing(const char *line, const char *included_from_stub) {
  if (text_starts_any(line, KILN_LIST("In file included from ", "Included from ")))
    return text_equal(line, included_from_stub) || strstr(line, "<built-in>") ||
           strstr(line, UNIT_NAME);
  // kiln asks ptxas for its report, and reads it into the metadata.
  if (text_starts_any(line, KILN_LIST("ptxas info", "ptxas         .")) ||
      strstr(line, "compilation of \"" UNIT_NAME))
    return true;
  // COMgr 2.8 gives the assembler this option itself.
  return text_starts(line, "warning: argument unused during compilation: '-nogpulib'");
}

static bool is_temporary(const char *word) {
  return text_starts_any(word, KILN_LIST("./comgr-", "./" BUILTIN_HEADER_NAME)) ||
         strstr(word, "/" WORKER_FOLDER_PREFIX);
}

// Of a path in a worker's folder, leaves the last name.
static void add_without_temporary_folders(buffer *out, char *line) {
  while (*line) {
    char *end = line + strcspn(line, " '\"(");
    const char separator = *end;
    *end = '\0';
    buffer_add_text(out, is_temporary(line) ? path_name(line) : line);
    buffer_add(out, &separator, separator != '\0');
    line = separator ? end + 1 : end;
  }
  buffer_add_text(out, "\n");
}

const char *diagnostics_finish(job *request, const buffer *log) {
  const char *included_from_stub =
      job_is_verbatim(request)
          ? ""
          : arena_format(&request->memory, "In file included from %s:1:", request->source.name);
  buffer all = {}, clean = {};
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
    if (*line && !is_about_plumbing(line, included_from_stub))
      add_without_temporary_folders(&clean, line);
  }
  buffer_free(&all);
  return buffer_finish(&clean, &request->memory).data;
}

const char *diagnostics_first_error(const char *log) {
  for (; *log; log = line_after(log))
    // Lines of source start with a blank from LLVM 17 on, and hardly ever hold ": error: " before.
    if (*log != ' ' && (text_starts(log, "error: ") || line_has(log, ": error: ") ||
                        line_has(log, ": fatal error: ")))
      return log;
  return nullptr;
}

bool diagnostics_in_system_header(const char *line) {
  return text_starts_any(line, KILN_LIST(STANDARD_ALIAS, RECOVERED_ALIAS)) ||
         (*line == '/' && !text_starts(line, ALIAS_PREFIX));
}
