// Which compiles can share a prelude. clang cannot validate one, and one made for other options
// compiles silently to other code.
#pragma once

#include "model/entry.h"
#include "worker/macro_use.h"
#include "worker/unit.h"

// Gives the options that the unit's prelude is made with, and its key. Fails if in doubt.
bool prelude_key_of(const unit *source, strings *options, digest *key);
// Whether the unit's other macros, and its headers in memory, leave the headers of its prelude as
// they were read.
bool prelude_suits(const unit *source, const macro_use *macros, inputs read);
