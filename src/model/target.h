// Target IDs: a processor, and on AMD features that are each on, off or any.
#pragma once

#include "base/arena.h"

enum { PROCESSOR_SIZE = 32, TARGET_ID_SIZE = 64 };

// In the order of a canonical ID.
typedef enum target_feature { FEATURE_SRAMECC, FEATURE_XNACK, FEATURE_COUNT } target_feature;
extern const char *const target_feature_names[FEATURE_COUNT + 1];

typedef enum platform { PLATFORM_AMD, PLATFORM_NVIDIA, PLATFORM_COUNT } platform;

typedef struct target {
  platform platform;
  char processor[PROCESSOR_SIZE];
  char features[FEATURE_COUNT]; // '+', '-', or 0 for any
  char id[TARGET_ID_SIZE];      // canonical: lower case, features in order
} target;

// Checks the form alone; a toolchain knows which processors exist.
bool target_parse(const char *text, target *out, kiln_error **error);
// The target that satisfies both, if there is one.
bool target_merge(const target *a, const target *b, target *out);
// Whether it names this processor, perhaps with a suffix for its own instructions, as sm_90a does.
bool target_builds_on(const target *gpu, const char *processor);
// Whether code built for one target runs on a device that has the other.
bool target_serves(const target *built, const target *device);
// The target with only the features whose bits are in `kept`.
target target_with_features(const target *gpu, unsigned kept);
// RDNA, from gfx10 on, has wave32 and work-group processors.
bool target_is_rdna(const target *gpu);
