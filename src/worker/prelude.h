// The prelude: the headers that a dialect reads before the source, precompiled. Parsing them is
// most of a small compile. It is stored with what was read to make it, which each use checks.
#pragma once

#include "worker/unit.h"

// Adds the options that use the unit's prelude, if this worker has it or the library supplies it,
// and adds the prelude's inputs to the watch.
bool prelude_apply(unit *source);
bool prelude_has_key(const unit *source, const digest *key);
// Makes the unit's prelude, and tells the library either way.
void prelude_make_and_send(const unit *source);
