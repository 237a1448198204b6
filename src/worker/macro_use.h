// What the headers that are read before a source do with a macro's name.
#pragma once

#include "base/codec.h"

// Each is text with the names in it.
typedef struct macro_use {
  bytes tested;    // in an #if or its like
  bytes set;       // by #define or #undef
  bytes defaulted; // by a #define that its own #ifndef guards, and so not among those set
  bytes mentioned;
} macro_use;

// Of HIPRTC's built-in header.
const macro_use *macro_use_of_builtin_header(void);
// Of any headers, given as one text. The result lies in `memory`.
macro_use macro_use_of(arena *memory, bytes headers);
// Whether a text defines or undefines a macro that changes what hip_runtime.h declares.
bool macro_sets_runtime_switch(bytes text);
void macro_use_codec(codec *io, macro_use *value);
// `name` may be followed by anything that is not part of an identifier.
bool macro_is_among(bytes names, const char *name);
