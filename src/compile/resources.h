// What this process may use of the machine.
#pragma once

#include "base/arena.h"

enum { MOST_CPUS = 8192 };

typedef VECTOR(unsigned) cpu_numbers;

// Those of its affinity mask; but no more of them than its cgroups' quotas allow.
cpu_numbers cpus_usable(arena *memory);
// The machine's, or its cgroups' limit.
uint64_t memory_usable(void);

// The tightest limit on the way from each group in `membership` (the text of /proc/self/cgroup) to
// `mount`; UINT64_MAX if there is none. A quota of CPUs is rounded up.
uint64_t cpus_in_quota(const char *mount, const char *membership);
uint64_t memory_in_quota(const char *mount, const char *membership);
