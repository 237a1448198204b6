#include "worker/cut.h"

#include "model/job.h"
#include "worker/libraries.h"

#define ERROR_FILE ".cut"

static const struct {
  const char *name;
  int headers_before_clash; // at most; it includes them first
} clashing[] = {{"stdint-intn.h", 0}, {"stdint-uintn.h", 0}, {"type_traits", 16}};

static struct {
  bool allowed, counting, made;
  int left;
} cut;

bool cut_init(kiln_error **error) {
  static const char text[] = "#error " CUT_MARK "\n";
  return file_write(ERROR_FILE, (bytes){text, sizeof text - 1}, error);
}

// From ROCm 7 on, the built-in header leaves the standard names alone.
void cut_allow(void) { cut.allowed = !hip_is_at_least(7, 0); }

bool cut_forbid(void) {
  const bool made = cut.made;
  cut.allowed = cut.counting = cut.made = false;
  return made;
}

bool cut_is_made(void) { return cut.made; }

const char *cut_file_for(const char *path, const char *real) {
  struct stat status;
  if (!cut.allowed || !file_status(real, &status) || !S_ISREG(status.st_mode)) return real;
  if (cut.counting && cut.left-- <= 0) cut.made = true;
  for (size_t i = 0; i < COUNT_OF(clashing); i++) {
    if (text_starts(path, ALIAS_PREFIX) || !text_equal(path_name(path), clashing[i].name)) continue;
    if (!cut.counting || clashing[i].headers_before_clash < cut.left)
      cut.left = clashing[i].headers_before_clash;
    cut.counting = true;
  }
  return cut.made ? ERROR_FILE : real;
}
