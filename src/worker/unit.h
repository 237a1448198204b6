// What a compiler is given for a job.
//
// The main file is a stub that includes the user's source by its alias. So the source is read
// unchanged, finds the headers beside it as it would offline, and has a name that is the same in
// every compile, where COMgr's copy of a main file lies in a folder with a random name. A verbatim
// job's source is the main file itself.
#pragma once

#include "model/job.h"

#define UNIT_NAME "kiln-unit"
// Stands for a file in diagnostics.
#define PARAMETERS_FILE_NAME "<parameters>"

typedef struct unit {
  job *request;
  bool standard; // its dialect
  bool bare;     // in the standard dialect, the source includes hip_runtime.h itself
  const char *main_file;
  strings name_expressions; // for the compiler to lower; else the main file declares the instances
  strings marked;           // files of assembly that start with a byte order mark
  bytes parameters;         // the header that defines them
  strings own_options;      // kiln's: they bear on names and paths only
  strings options;          // the user's, which follow them
} unit;

// What a compiler gives back.
typedef struct output {
  buffer code, log;
  buffer ptx;            // NVRTC's
  strings lowered_names; // of the unit's name expressions
} output;

void output_free(output *out);

unit unit_for_job(job *request, bool standard, bool bare, bool early_inline);
// Those of its own options that give it HIP's headers.
strings unit_dialect_options(const unit *source);
// Whether a macro is defined before HIP's header is read.
bool unit_macro_goes_first(const unit *source, const char *macro);
strings unit_all_options(const unit *source);
