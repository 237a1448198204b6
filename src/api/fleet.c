#include "api/fleet.h"

// After one holder that died and one that left nothing, the source fails or its headers differ.
enum { HOLDERS_AWAITED = 2 };

bool fleet_take_key(kiln *k, work *item, const job *request, const toolchain *tools, lease *taken,
                    bool (*settled)(void *user), void *user) {
  if (!remote_is_on(&k->cache.fleet)) return false;
  const digest job_key = entry_job_key(request, &tools->identity);
  lease_init(taken, &k->cache.fleet.server, &job_key);
  for (int awaited = 0; awaited < HOLDERS_AWAITED && !item->cancelled; awaited++) {
    if (lease_take(taken)) return settled(user);
    turn_leave_cpu(item->turn);
    lease_await(taken, request->timeout_seconds, &item->cancelled);
    if (settled(user)) return true;
  }
  return false;
}
