#include "api/shortcuts.h"

#include "api/code.h"
#include "api/toolchains.h"
#include "base/clock.h"

// Each step along a chain misses the processor's cache, so they are kept shorter than uthash's own.
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 4U

typedef struct shortcut {
  evidence seen; // its arena holds the shortcut
  const kiln_code *code;
  platform platform;
  const toolchain *tools;
  size_t size;
  UT_hash_handle hh;
} shortcut;

typedef struct shortcut_lane lane;

void shortcuts_init(shortcuts *self) {
  for (size_t i = 0; i < LANE_COUNT; i++)
    self->lanes[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void shortcuts_lock(shortcuts *self) {
  for (size_t i = 0; i < LANE_COUNT; i++) pthread_mutex_lock(&self->lanes[i].lock);
}

void shortcuts_unlock(shortcuts *self) {
  for (size_t i = 0; i < LANE_COUNT; i++) pthread_mutex_unlock(&self->lanes[i].lock);
}

static void drop(shortcuts *self, lane *owner, shortcut *old) {
  HASH_DEL(owner->table, old);
  self->size -= old->size;
  kiln_code_free(old->code);
  arena_free(&old->seen.memory);
}

void shortcuts_clear(shortcuts *self) {
  for (lane *each = self->lanes; each < self->lanes + LANE_COUNT; each++) {
    pthread_mutex_lock(&each->lock);
    while (each->table) drop(self, each, each->table);
    pthread_mutex_unlock(&each->lock);
  }
}

// They are cheap to make again, so all go at once.
void shortcuts_limit(kiln *k) {
  shortcuts *self = &k->shortcuts;
  const size_t limit = k->cache.memory.limit, dropped = k->cache.memory.dropped;
  if (self->size <= limit / 2 && (!self->size || dropped - self->dropped_before <= limit / 8))
    return;
  self->dropped_before = dropped;
  shortcuts_clear(self);
}

static shortcut *find(lane *owner, bytes fingerprint) {
  shortcut *found = nullptr;
  HASH_FIND_BYHASHVALUE(hh, owner->table, fingerprint.data, fingerprint.size,
                        (unsigned)checksum_of(fingerprint), found);
  return found;
}

const kiln_code *shortcuts_find(kiln *k, bytes fingerprint) {
  lane *own = &k->shortcuts.lanes[lane_of_thread()];
  pthread_mutex_lock(&own->lock);
  shortcut *found = find(own, fingerprint);
  const double now = found ? clock_now() : 0;
  const bool holds = found && toolchain_lately(k, found->platform, now) == found->tools &&
                     evidence_holds(&found->seen);
  const kiln_code *code = holds ? code_retain(found->code) : nullptr;
  if (found && !holds) drop(&k->shortcuts, own, found);
  pthread_mutex_unlock(&own->lock);
  if (code) handle_count_hit(k, code_entry(code), KILN_ORIGIN_MEMORY, now);
  return code;
}

void shortcuts_add(kiln *k, bytes fingerprint, const kiln_code *code, platform kind,
                   const toolchain *tools, evidence *seen) {
  const char *key = arena_copy(&seen->memory, fingerprint.data, fingerprint.size);
  shortcut *added = arena_alloc(&seen->memory, sizeof *added);
  lane *own = &k->shortcuts.lanes[lane_of_thread()];
  pthread_mutex_lock(&own->lock);
  if (!seen->memory.failed && !find(own, fingerprint)) {
    *added =
        (shortcut){*seen, code, kind, tools, arena_size(&seen->memory) + code_size_of_view(code)};
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, own->table, key, fingerprint.size,
                                (unsigned)checksum_of(fingerprint), added);
  }
  const bool kept = added && HASH_WAS_ADDED(added);
  if (kept) k->shortcuts.size += added->size;
  pthread_mutex_unlock(&own->lock);
  if (kept)
    *seen = (evidence){};
  else
    kiln_code_free(code);
}
