// Supplies workers with preludes from the cache, and sees that a missing one is made once.
#pragma once

#include "api/handle.h"
#include "compile/session.h"

typedef struct prelude_need {
  kiln *k;
  job *request;
  const toolchain *tools;
  // The caller waits for many jobs, which end soonest if this job's worker makes the prelude
  // first. Otherwise the job takes the plain route while another worker makes it.
  bool among_many;
} prelude_need;

prelude_source preludes_for(prelude_need *need);
