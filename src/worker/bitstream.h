// As much of LLVM's bitstream format as it takes to find a record in a precompiled header.
#pragma once

#include "base/arena.h"

// Gives the record that the file's own table calls `name` a code that no reader knows, so that it
// is passed over. Looks in the outermost blocks only, and returns whether it was there.
bool bitstream_hide_record(char *data, size_t size, const char *name);
