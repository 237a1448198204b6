#include "compile/resources.h"

#include "base/file.h"
#include "base/text.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static const char *setting(arena *memory, const char *group, const char *name) {
  return file_text_or_empty(memory, path_join(memory, group, name));
}

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has two files, and -1.
static uint64_t cpus_of_group(arena *memory, const char *group) {
  const char *text = setting(memory, group, "cpu.max");
  if (!*text)
    text = arena_format(memory, "%s %s", setting(memory, group, "cpu.cfs_quota_us"),
                        setting(memory, group, "cpu.cfs_period_us"));
  char *rest = nullptr;
  const long quota = strtol(text, &rest, 10), period = strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (uint64_t)((quota - 1) / period + 1) : UINT64_MAX;
}

static uint64_t memory_of_group(arena *memory, const char *group) {
  const char *text = setting(memory, group, "memory.max");
  const uint64_t limit =
      strtoull(*text ? text : setting(memory, group, "memory.limit_in_bytes"), nullptr, 10);
  return limit ? limit : UINT64_MAX;
}

static uint64_t tightest(const char *mount, const char *membership, const char *controller,
                         uint64_t (*limit_of)(arena *, const char *group)) {
  arena memory = {};
  uint64_t least = UINT64_MAX;
  const strings lines = strings_split(&memory, membership, "\n");
  EACH(line, lines) {
    const strings fields = strings_split(&memory, *line, ":");
    if (fields.count != 3) continue;
    const char *controllers = fields.items[1];
    if (*controllers && !strings_have(strings_split(&memory, controllers, ","), controller))
      continue;
    for (const char *group = fields.items[2]; *group; group = path_folder(&memory, group)) {
      const uint64_t limit =
          limit_of(&memory, arena_format(&memory, "%s/%s%s", mount, controllers, group));
      least = MIN(least, limit);
      if (text_equal(group, "/")) break;
    }
  }
  arena_free(&memory);
  return least;
}

uint64_t cpus_in_quota(const char *mount, const char *membership) {
  return tightest(mount, membership, "cpu", cpus_of_group);
}

uint64_t memory_in_quota(const char *mount, const char *membership) {
  return tightest(mount, membership, "memory", memory_of_group);
}

static uint64_t own_quota(uint64_t (*quota_of)(const char *mount, const char *membership)) {
  arena memory = {};
  const uint64_t quota = quota_of("/sys/fs/cgroup", setting(&memory, "/proc/self", "cgroup"));
  arena_free(&memory);
  return quota;
}

cpu_numbers cpus_usable(arena *memory) {
  cpu_set_t mask[MOST_CPUS / CPU_SETSIZE] = {};
  if (sched_getaffinity(0, sizeof mask, mask) != 0) CPU_SET_S(0, sizeof mask, mask);
  const uint64_t quota = own_quota(cpus_in_quota);
  cpu_numbers usable = {};
  for (unsigned cpu = 0; cpu < MOST_CPUS && usable.count < quota; cpu++)
    if (CPU_ISSET_S(cpu, sizeof mask, mask)) PUSH(memory, usable, cpu);
  return usable;
}

uint64_t memory_usable(void) {
  const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                 quota = own_quota(memory_in_quota);
  return MIN(physical, quota);
}
