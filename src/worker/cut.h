// Ends an attempt with HIPRTC early once it is bound to fail, so that finding out that a source
// needs the standard dialect does not cost the parsing of all its headers.
//
// Soon after a system header that clashes with the built-in one is opened, every further header
// reads as one #error. That is a guess, but a safe one: only an error before that one is believed.
#pragma once

#include "base/error.h"

#define CUT_MARK "kiln cut the attempt short"

bool cut_init(kiln_error **error);
void cut_allow(void);
// Returns whether a cut was made since cut_allow.
bool cut_forbid(void);
bool cut_is_made(void);
// What to open for a path that leads to `real`.
const char *cut_file_for(const char *path, const char *real);
