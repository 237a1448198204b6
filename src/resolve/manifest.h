// A manifest: kernels by name, with their sources, parameters and options.
#pragma once

#include "resolve/settings.h"

typedef VECTOR(target) targets;

// A parameter's choices, each as "NAME=VALUE". The first is the default.
typedef strings axis;

typedef struct requirement {
  const char *expression;
  const char *place;
} requirement;

typedef struct manifest_kernel {
  const char *name;
  const char *source, *source_place;
  strings entries;
  targets targets; // empty for all
  settings settings;
  VECTOR(axis) axes;
  strings defaults;
  VECTOR(requirement) requirements;
} manifest_kernel;

typedef struct manifest {
  const char *path;
  targets targets;
  VECTOR(manifest_kernel) kernels;
} manifest;

const manifest *manifest_read(arena *memory, const char *path, kiln_error **error);
const manifest_kernel *manifest_find(const manifest *all, const char *name, kiln_error **error);
// Adds a target unless it is there.
void targets_add(arena *memory, targets *list, const target *gpu);
