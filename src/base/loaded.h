#pragma once

#include "base/text.h"

// The path of the first library in this process whose name starts with one of `prefixes`, or NULL.
const char *loaded_library(arena *memory, const char *const *prefixes);
