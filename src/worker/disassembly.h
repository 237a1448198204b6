#pragma once

#include "model/protocol.h"

// Appends each function's instructions, with their addresses.
bool disassemble(arena *memory, targeted_code wanted, buffer *out, kiln_error **error);
