#pragma once

#include "model/target.h"

// Rejects what could match nothing by mistake, and puts the target in canonical form in `scratch`.
bool filter_prepare(kiln_filter *filter, target *scratch, kiln_error **error);
// `now` is in seconds since 1970.
bool filter_matches(const kiln_filter *filter, const kiln_entry *summary, int64_t now);
// Whether it asks only for what a prelude has too.
bool filter_covers_preludes(const kiln_filter *filter);
// Whether it could be the start of a key, or of a toolchain's identity.
bool filter_check_prefix(const char *prefix, const char *what, kiln_error **error);
// The value of an entry's parameter whose name `wanted` starts with, or NULL.
const char *filter_param_value(const kiln_entry *summary, const char *wanted);
