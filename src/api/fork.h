// Keeps open handles usable on both sides of a fork. The list of them is the library's only global.
#pragma once

#include "api/handle.h"

void fork_watch(kiln *k);
void fork_unwatch(kiln *k);
