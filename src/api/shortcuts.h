// Answers to requests that have been asked before, found without resolving them again. Each lane
// has its own, so threads share nothing that they write to.
#pragma once

#include "base/lane.h"
#include "model/evidence.h"
#include "model/toolchain.h"

#include <pthread.h>

typedef struct shortcuts {
  struct shortcut_lane {
    pthread_mutex_t lock;
    struct shortcut *table;
    char apart[CACHE_LINE];
  } lanes[LANE_COUNT];
  atomic_size_t size;
  atomic_size_t dropped_before; // the memory cache's count when these were last cleared
} shortcuts;

void shortcuts_init(shortcuts *self);
void shortcuts_clear(shortcuts *self);
void shortcuts_lock(shortcuts *self);
void shortcuts_unlock(shortcuts *self);

// Returns the caller's own reference, and counts the hit; or NULL.
const kiln_code *shortcuts_find(kiln *k, bytes fingerprint);
// Takes the code, and the evidence's memory.
void shortcuts_add(kiln *k, bytes fingerprint, const kiln_code *code, platform kind,
                   const toolchain *tools, evidence *seen);
// Clears them if they hold on to too much memory.
void shortcuts_limit(kiln *k);
