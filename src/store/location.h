// Where the cache's files lie, for this user on this machine.
#pragma once

#include "base/arena.h"
#include "store/schema.h"

#include <sys/types.h>

typedef enum location_kind { LOCATION_CACHE, LOCATION_PACK, LOCATION_NEW_PACK } location_kind;

typedef struct location {
  location_kind kind;
  const char *folder, *database, *usage; // NULL if there is no folder to use
  const char *locks;                     // always on a local file system; or NULL
  const char *seed;     // on a network, the database that this machine's starts as a copy of
  const char *problem;  // with the folder that was wanted; or NULL
  const schema *format; // NULL for a pack
  bool on_network;
  uid_t owner; // of the folder
} location;

// Creates the folder. `asked` may be NULL for the default.
location location_find(arena *memory, const char *asked);
location location_of_pack(arena *memory, const char *path, location_kind kind);
// Such as "cache".
const char *location_noun(const location *place);
// Of the tuning results that go with a cache.
location location_of_tuning(arena *memory, location of_cache);
