// A manifest: kernels by name, with their sources, parameters and options.
#pragma once

#include "resolve/launch_spec.h"
#include "resolve/settings.h"
#include "resolve/tune_spec.h"

typedef VECTOR(target) targets;

// A parameter's choices, each as "NAME=VALUE". The first is the default.
typedef strings axis;

typedef struct requirement {
  const char *expression;
  const char *place;
} requirement;

typedef struct manifest_kernel {
  const char *name, *place;
  const char *source, *source_place;
  strings entries;
  targets targets; // empty for all
  settings settings;
  VECTOR(axis) axes;
  size_t first_tuned; // the axes before it are the caller's
  strings defaults;
  strings template_params; // those of the defaults that the entry points take as arguments
  uint32_t batch;
  VECTOR(requirement) requirements;
  launch_spec launch;
  tune_spec tuning;
} manifest_kernel;

typedef struct target_mention {
  target gpu;
  const char *place;
} target_mention;

typedef struct manifest {
  const char *path;
  targets targets;
  VECTOR(manifest_kernel) kernels;
  VECTOR(target_mention) mentions; // for errors that only a toolchain can find
} manifest;

const manifest *manifest_read(arena *memory, const char *path, kiln_error **error);
// `path` is relative.
const manifest *manifest_read_embedded(arena *memory, const char *path, source_files files,
                                       kiln_error **error);
const manifest_kernel *manifest_find(const manifest *all, const char *name, kiln_error **error);
// Adds to an error about a target the place where the manifest names its processor, if it does.
void manifest_blame_target(const manifest *all, const target *gpu, kiln_error **error);
// Adds a target unless it is there.
void targets_add(arena *memory, targets *list, const target *gpu);
