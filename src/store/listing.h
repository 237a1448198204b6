// Goes through the entries that a filter chooses. The database is free while a visitor runs.
#pragma once

#include "store/database.h"

typedef bool listing_visitor(void *user, const kiln_entry *summary);

// In order of age this holds a page of entries at a time; in any other, a few bytes for each too.
bool listing_visit(database *db, const kiln_filter *filter, listing_visitor *visit, void *user,
                   kiln_error **error);
// Deletes the least recently used first, until the cache fits in `size`.
kiln_removed listing_remove(database *db, const kiln_filter *filter, uint64_t size,
                            kiln_error **error);
