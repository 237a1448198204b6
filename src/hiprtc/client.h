// The drop-in's use of kiln. The library is loaded at the first compile, and privately, so that a
// process that never compiles gets none of it, nor another SQLite than its own.
#pragma once

#include "base/arena.h"
#include "hiprtc/vendor.h"

typedef enum verdict {
  VERDICT_COMPILED,
  VERDICT_REJECTED,
  VERDICT_FATAL,    // rejected, and HIPRTC might not have survived it
  VERDICT_DECLINED, // kiln cannot serve it, but HIPRTC may
} verdict;

typedef struct answer {
  verdict outcome;
  const kiln_code *code; // if it compiled
  const char *log;
} answer;

// A request without a target is for the current device. `hiprtc` may be NULL.
answer client_compile(const vendor *hiprtc, kiln_request request, arena *memory);
void client_free_code(const kiln_code *code);
void client_note_failure(void);
// Notes a compile that goes to HIPRTC itself.
void client_decline(const char *reason);
// The program's HIPRTC, or else that of the toolchain that kiln finds, or NULL.
const vendor *client_vendor(const void *caller);
