#include "api/batch_log.h"

#include "model/job.h"

#include <stdlib.h>

// A diagnostic with its notes.
typedef struct report {
  const char *start, *end;
  bool is_error;
  size_t instance; // counted from 1; 0 for all
} report;

static bool is_error(const char *line) { return line_has(line, "error: "); }

static bool is_heading(const char *line) {
  return *line != ' ' && (is_error(line) || line_has(line, "warning: ") ||
                          line_has(line, "remark: ") || line_has(line, " generated"));
}

static const char *after_includes(const char *line) {
  while (text_starts(line, "In file included from ")) line = line_after(line);
  return line;
}

static bool next_report(report *at) {
  const char *heading = after_includes(at->start = at->end);
  at->is_error = is_error(heading);
  at->end = line_after(heading);
  while (*at->end && !is_heading(after_includes(at->end))) at->end = line_after(at->end);
  const char *named = memmem(heading, (size_t)(at->end - heading), ENTRY_POINT_FILE ":",
                             strlen(ENTRY_POINT_FILE ":"));
  // clang gives a backtrace once for each instance, and the optimiser's reports have none.
  if (named)
    at->instance = strtoul(named + strlen(ENTRY_POINT_FILE ":"), nullptr, 10);
  else if (*heading != '/' || line_has(heading, "pass") || line_has(heading, "-Wunused"))
    at->instance = 0;
  return *at->start != '\0';
}

static bool is_about(const report *at, instance_set instances) {
  EACH(index, instances)
    if (*index + 1 == at->instance) return true;
  return false;
}

bool batch_log_blames(const char *log, instance_set instances) {
  for (report at = {.end = log}; next_report(&at);)
    if (at.is_error && is_about(&at, instances)) return true;
  return false;
}

const char *batch_log_for(arena *memory, const char *log, instance_set instances) {
  if (!strstr(log, ENTRY_POINT_FILE)) return log;
  buffer own = {};
  for (report at = {.end = log}; next_report(&at);)
    if ((!at.instance && !line_has(at.start, " generated")) || is_about(&at, instances))
      buffer_add(&own, at.start, (size_t)(at.end - at.start));
  return buffer_finish(&own, memory).data;
}
