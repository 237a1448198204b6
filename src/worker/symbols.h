// The symbols of a code object that the linker wrote. COMgr gives no relocations before
// 2.6, so this reads the ELF itself.
#pragma once

#include "base/arena.h"

// Whether it is a code object, as the others here need, rather than bitcode.
bool symbols_are_in(bytes code);
// The name of what a variable points to at `offset`, or NULL.
const char *symbols_pointee(bytes code, const char *variable, uint64_t offset);
bool symbols_have_undefined(bytes code);
// Whether it has a variable that can change, other than those whose names start as listed.
bool symbols_have_variable(bytes code, const char *const *except);

typedef struct function_code {
  const char *symbol;
  uint64_t address, size; // assembly may leave the size at 0
  bytes rest;             // of its section, from its start
} function_code;

typedef VECTOR(function_code) functions;
// Kernels too, by address.
functions symbols_functions(arena *memory, bytes code);
// A kernel's name as its source has it, without parameters.
const char *symbols_source_name(arena *memory, const char *symbol);
