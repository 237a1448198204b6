// The prelude: HIPRTC's built-in header, precompiled. Parsing that header is most of a small
// compile.
//
// clang cannot validate it, and one made for other options compiles silently to other code. Only
// the key made here and the store's checksum keep a wrong one out.
#pragma once

#include "worker/unit.h"

// Adds the options that use the unit's prelude, if this worker has it or the library supplies it.
bool prelude_apply(unit *source);
bool prelude_has_key(const unit *source, const digest *key);
// Makes the unit's prelude, and tells the library either way.
void prelude_make_and_send(const unit *source);
