#pragma once

// The CPUs that this process may use: the fewer of its affinity mask and its cgroups' quotas.
unsigned cpus_available(void);
// The tightest quota, rounded up, on the way from each group in `membership` (the text of
// /proc/self/cgroup) to `mount`. UINT_MAX if there is none.
unsigned cpus_in_quota(const char *mount, const char *membership);
