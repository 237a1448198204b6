// From a job that was resolved earlier to the one that its request would give here and now.
#pragma once

#include "resolve/target_rules.h"

// Seals the job.
bool retarget_job(job *to, const target *gpu, target_rules rules, bool from_pack,
                  kiln_error **error);
