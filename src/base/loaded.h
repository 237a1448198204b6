#pragma once

#include "base/text.h"

// The path of the first library in this process whose name starts with one of `prefixes`, or NULL.
const char *loaded_library(arena *memory, const char *const *prefixes);
// Where a loaded library looks for others before the system's folders: its run paths and
// LD_LIBRARY_PATH. NULL stands for the program.
strings loaded_search_path(arena *memory, const char *library);
// The real folder of the library or program that this code is linked into; or NULL.
const char *loaded_own_folder(arena *memory);
