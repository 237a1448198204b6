// A caller's view of an entry.
#pragma once

#include "model/entry.h"

// Checks the entry against what the job asks for. `request` may be NULL.
const kiln_code *code_new(entry *shared, const job *request, kiln_origin origin,
                          kiln_error **error);
entry *code_entry(const kiln_code *code);
// Takes one more kiln_code_free.
const kiln_code *code_retain(const kiln_code *code);
// Without its entry.
size_t code_size_of_view(const kiln_code *code);
