#pragma once

#include "store/trials.h"

// An entry to be packed, and the names that it is to be listed under.
typedef struct pick {
  database *from;
  const char *key, *kernel, *target, *params; // the last has a line for each
  size_t size;
} pick;

typedef struct picks {
  arena memory;
  VECTOR(pick) all;
  trials winners;      // those whose kernel and processor are among the entries go with them
  database *open[256]; // the packs read last
  size_t turn;
} picks;

void picks_add(picks *self, database *from, const kiln_entry *summary);
bool picks_add_chosen(picks *self, database *from, const kiln_filter *filter, kiln_error **error);

bool picks_add_winners(picks *self, database *from, kiln_error **error);
// Closes a pack that was read long ago, since there may be more shards than descriptors.
void picks_note_read(picks *self, database *from);

// Whether a pack could be written here without destroying anything else.
bool pack_check_destination(const char *path, kiln_error **error);
// Returns how many entries it has. The bytes depend on those alone, not on their order. The file
// appears whole or not at all, and one that has the same bytes already is left untouched.
uint64_t pack_write(const char *path, picks *chosen, bool with_sources, kiln_error **error);
