// From the sources of options, and the environment, to what a job's compiler is given.
#pragma once

#include "resolve/settings.h"

typedef VECTOR(const settings *) layers;

// Applies the layers in order to a job whose language and target are set.
bool options_resolve(job *to, layers all, kiln_error **error);
// Adds the toolchain's variables that are set. A worker gets no others, so none acts unseen.
void options_read_environment(job *to);
// Visits the same variables as the user set them, each as "NAME=VALUE".
void options_visit_environment(void (*visit)(void *user, const char *variable), void *user);
// Where a path lies that was written in `folder`.
job_root options_locate(job *to, const job_root *folder, const char *path);
