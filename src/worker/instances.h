// Makes the compiler instantiate a job's template instances, and finds their symbols afterwards.
//
// HIPRTC's own name expressions fail on 5.2 where a type is spelt by an alias, come out in a random
// order on 6.x, and have no counterpart in COMgr 2.4. So kiln takes each instance's address itself
// and follows the pointer. It uses the variables that HIPRTC would, so the code is laid out alike.
#pragma once

#include "model/entry.h"

void instances_declare(const job *request, buffer *source);
// Fills the entry's instance_symbols, and names those kernels as the request does.
bool instances_find(job *request, entry *made, kiln_error **error);
// Whether the instances might affect each other through a variable or an outlined function.
bool instances_may_share(const entry *made);
