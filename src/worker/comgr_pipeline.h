// A chain of COMgr actions, each fed by the one before. After a failure the rest do nothing.
#pragma once

#include "worker/libraries.h"
#include "worker/unit.h"

typedef struct pipeline {
  arena *memory;
  const char *isa;
  comgr_handle data;
  output *out;
  bool on_disk; // COMgr 3 is to write out its libraries, so that the hooks see them
  bool failed;
} pipeline;

pipeline pipeline_start(const unit *source, output *out);
// `options` ends in NULL or is NULL.
void pipeline_run(pipeline *chain, int action, int language, const char *const *options);
// Ends it, and takes its data of this kind as the code.
bool pipeline_take(pipeline *chain, int kind);
// Links the relocatable object, and returns whether the whole chain worked.
bool pipeline_finish(pipeline *chain, const char *const *link_options);

// Adds those of the unit's options that start with one of `prefixes`, and each -mllvm pair.
void pipeline_select_options(const unit *source, const char *const *prefixes, strings *to);
