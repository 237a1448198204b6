// Names the cause of a failed compile, where the log alone would leave the user guessing.
#pragma once

#include "worker/attempt.h"

// The error's message.
const char *advice_for(const attempt *failed, job *request);
