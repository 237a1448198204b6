// A manifest kernel's variants: the combinations of its parameters that meet `require`.
#pragma once

#include "resolve/manifest.h"

// Of one kernel and of a manifest, before `require` thins them.
enum { COMBINATION_LIMIT = 1000000, MANIFEST_COMBINATION_LIMIT = 10 * COMBINATION_LIMIT };

// Returns the first requirement that `params` break, or NULL. Sets `error` if one has no value.
const requirement *variant_broken_requirement(const manifest_kernel *kernel, strings params,
                                              kiln_error **error);
// Before `require` thins them. Returns 0, with an error, past the limit.
size_t variants_count_combinations(const manifest_kernel *kernel, kiln_error **error);
// Is quick, where visiting all variants is not.
bool variants_check_limits(const manifest *all, kiln_error **error);
// Calls `visit` for each variant until it returns false. `params` lasts until it returns.
bool variants_visit(const manifest_kernel *kernel, bool (*visit)(void *user, strings params),
                    void *user, kiln_error **error);
// Those of `wanted` that the kernel allows, with any features that it adds.
targets variant_targets(arena *memory, const manifest_kernel *kernel, targets wanted);

// A variant's parameters of one kind, as tuning results name them: sorted, with a tab between them.
typedef enum param_kind { PARAMS_OF_CALLER, PARAMS_TUNED } param_kind;
const char *variant_text(arena *memory, const manifest_kernel *kernel, strings params,
                         param_kind kind);
// The reverse.
strings variant_params(arena *memory, const char *text);
// Whether each of these is among the values that the manifest lists for `tune`.
bool variant_is_listed(const manifest_kernel *kernel, strings tuned);
