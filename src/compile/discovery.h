// Finds a toolchain's libraries and the worker, by looking at files. Nothing is loaded.
#pragma once

#include "base/text.h"
#include "model/target.h"

typedef struct toolchain_site {
  const char *found_by;
  const char *hiprtc, *comgr; // paths; on NVIDIA, NVRTC's and NULL
  const char *library_path;   // the worker's LD_LIBRARY_PATH
  const char *loader;         // the root's own dynamic loader, or NULL to use the system's
  const char *name;           // stands for all the above
} toolchain_site;

// `prefix` is the one asked for, or NULL. If it has no toolchain, no other is tried.
const toolchain_site *discover_toolchain(arena *memory, platform kind, const char *prefix,
                                         kiln_error **error);
// $KILN_WORKER; else near the library, or the program that has it linked in; else where it was
// installed.
const char *discover_worker(arena *memory);
