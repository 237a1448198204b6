// From the sources of options, and the environment, to what a job's compiler is given.
#pragma once

#include "resolve/target_rules.h"

typedef VECTOR(const settings *) layers;

bool options_check_platform(const job *to, kiln_compiler asked, kiln_error **error);
// Applies the rules that match, then the layers in order, to a job whose language and target are
// set.
bool options_resolve(job *to, target_rules rules, layers asked, kiln_error **error);
// Takes the options as they are, but for their paths.
bool options_resolve_verbatim(job *to, const char *const *options, kiln_error **error);
// Adds the toolchain's variables that are set. A worker gets no others, so none acts unseen.
void options_read_environment(job *to);
// Visits the same variables as the user set them, each as "NAME=VALUE".
void options_visit_environment(void (*visit)(void *user, const char *variable), void *user);
// Where a path lies that was written in `folder`.
job_root options_locate(job *to, const job_root *folder, const char *path);
