// Errors that cost only time, by their kind.
#pragma once

#include "base/error.h"

// Sets an error that carries the fault, unless there is one.
PRINTF_LIKE(3) void fault_set(kiln_error **error, kiln_fault fault, const char *format, ...);
// KILN_FAULT_OTHER for an error that fault_set did not make.
kiln_fault fault_of(const kiln_error *error);
