// AMDGPU target IDs: a processor, and features that are each on, off or any.
#pragma once

#include "base/arena.h"

enum { PROCESSOR_SIZE = 32, TARGET_ID_SIZE = 64 };

// In the order of a canonical ID.
typedef enum target_feature { FEATURE_SRAMECC, FEATURE_XNACK, FEATURE_COUNT } target_feature;
extern const char *const target_feature_names[FEATURE_COUNT + 1];

typedef struct target {
  char processor[PROCESSOR_SIZE];
  char features[FEATURE_COUNT]; // '+', '-', or 0 for any
  char id[TARGET_ID_SIZE];      // canonical: lower case, features in order
} target;

// Checks the form alone; a toolchain knows which processors exist.
bool target_parse(const char *text, target *out, kiln_error **error);
// The target that satisfies both, if there is one.
bool target_merge(const target *a, const target *b, target *out);
// RDNA, from gfx10 on, has wave32 and work-group processors.
bool target_is_rdna(const target *gpu);
