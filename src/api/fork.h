// Keeps open handles usable on both sides of a fork, and saves their counts at exit. That takes a
// global list of them.
#pragma once

#include "api/handle.h"

void fork_watch(kiln *k);
void fork_unwatch(kiln *k);
