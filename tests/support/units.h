// For the tests of single folders, which need no toolchain.
#pragma once

#include "resolve/resolve.h"
#include "support/suite.h"

// Lasts as long as the test.
extern arena *const test_memory;

// Resolves with the built-in rules, and with "rules.yaml" and "kernels.yaml" if they are there. The
// text and the target have defaults. The job lasts as long as the test.
const job *try_resolving(const kiln_request *request, kiln_error **error);
const job *resolved(const kiln_request *request);
#define RESOLVED(...) resolved(KILN_REQUEST(__VA_ARGS__))
