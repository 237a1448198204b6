// The symbols of a code object that the linker has just written. COMgr gives no relocations before
// 2.6, so this reads the ELF itself.
#pragma once

#include "base/arena.h"

// The name of what a variable points to at `offset`, or NULL.
const char *symbols_pointee(bytes code, const char *variable, uint64_t offset);
uint32_t symbols_count_functions(bytes code);
// A kernel's name as its source has it, without parameters.
const char *symbols_source_name(arena *memory, const char *symbol);
