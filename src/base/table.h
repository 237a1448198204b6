// uthash, set to leave an item out of the table rather than exit when memory runs out.
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

// After a HASH_ADD, whether the item is in the table.
#define HASH_WAS_ADDED(item) ((item)->hh.tbl != nullptr)
