// A ROCm installation or a CUDA toolkit, as a worker found it on loading its libraries.
#pragma once

#include "base/codec.h"
#include "base/file.h"
#include "model/target.h"

typedef struct toolchain_library {
  const char *path;
  file_stamp stamp;
} toolchain_library;

typedef struct toolchain_processor {
  const char *name;
  bool has_feature[FEATURE_COUNT];
} toolchain_processor;

typedef struct toolchain {
  const char *hip_version, *comgr_version; // on NVIDIA, NVRTC's version and ""
  VECTOR(toolchain_library) libraries;
  VECTOR(toolchain_processor) processors;
  digest identity; // of the libraries' content; their stamps say whether it still holds
} toolchain;

// Stands for a machine that has none, where only packs can serve.
extern const toolchain no_toolchain;

void toolchain_codec(codec *io, toolchain *value);
// Decodes a copy of `record` into `memory`. Returns NULL if it is malformed.
toolchain *toolchain_from_record(arena *memory, bytes record);
// Whether the libraries on disk are still the ones described.
bool toolchain_is_unchanged(const toolchain *tools);
bool toolchain_same_libraries(const toolchain *a, const toolchain *b);
strings toolchain_processor_names(const toolchain *tools, arena *memory);
// HIPRTC crashes on a target that it does not know, so none reaches it unchecked.
bool toolchain_check_target(const toolchain *tools, const target *gpu, kiln_error **error);
