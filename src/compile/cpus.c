#include "compile/cpus.h"

#include "base/file.h"
#include "base/text.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_CPUS = 8192, SMALL_FILE = 1 << 20 };

static const char *read_or_nothing(arena *memory, const char *folder, const char *name) {
  buffer text = {0};
  kiln_error *error = NULL;
  file_read(path_join(memory, folder, name), SMALL_FILE, &text, &error);
  kiln_error_clear(&error);
  return buffer_finish(&text, memory).data;
}

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has two files, and -1.
static unsigned quota_of_group(arena *memory, const char *group) {
  const char *text = read_or_nothing(memory, group, "cpu.max");
  if (!*text)
    text = arena_format(memory, "%s %s", read_or_nothing(memory, group, "cpu.cfs_quota_us"),
                        read_or_nothing(memory, group, "cpu.cfs_period_us"));
  char *rest = NULL;
  const long quota = strtol(text, &rest, 10), period = strtol(rest, NULL, 10);
  return quota > 0 && period > 0 ? (unsigned)MIN((quota - 1) / period + 1, MOST_CPUS) : UINT_MAX;
}

unsigned cpus_in_quota(const char *mount, const char *membership) {
  arena memory = {0};
  unsigned fewest = UINT_MAX;
  const strings lines = strings_split(&memory, membership, "\n");
  EACH(line, lines) {
    const strings fields = strings_split(&memory, *line, ":");
    if (fields.count != 3) continue;
    const char *controllers = fields.items[1];
    if (*controllers && !strings_have(strings_split(&memory, controllers, ","), "cpu")) continue;
    for (const char *group = fields.items[2]; *group; group = path_folder(&memory, group)) {
      const char *folder = arena_format(&memory, "%s/%s%s", mount, controllers, group);
      const unsigned quota = quota_of_group(&memory, folder);
      fewest = MIN(fewest, quota);
      if (text_equal(group, "/")) break;
    }
  }
  arena_free(&memory);
  return fewest;
}

unsigned cpus_available(void) {
  cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
  const unsigned allowed =
      sched_getaffinity(0, sizeof mask, mask) == 0 ? (unsigned)CPU_COUNT_S(sizeof mask, mask) : 1;
  arena memory = {0};
  const unsigned quota =
      cpus_in_quota("/sys/fs/cgroup", read_or_nothing(&memory, "/proc/self", "cgroup"));
  arena_free(&memory);
  return MIN(allowed, quota);
}
