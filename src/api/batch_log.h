// Tells which instances of a batch each diagnostic is about, from the entry point that its
// backtrace leads to.
#pragma once

#include "base/arena.h"

// Indices among a batch's instances.
typedef VECTOR(size_t) instance_set;

// Whether an error is about one of them.
bool batch_log_blames(const char *log, instance_set instances);
// The log without what is only about the others.
const char *batch_log_for(arena *memory, const char *log, instance_set instances);
