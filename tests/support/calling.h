// For the tests that run hiprtc-calls, with the drop-in and without.
#pragma once

#include "support/tool.h"

#define GFX90A "--offload-arch=gfx90a"

// Adds a line to the file "script". A '|' stands for a tab.
[[gnu::format(printf, 1, 2)]] void script(const char *pattern, ...);
void clear_script(void);
// Runs the script on the toolchain's HIPRTC. `launcher` may be NULL.
outcome run_script(const char *const *launcher, const char *program, const char *version);

typedef struct served {
  const char *transcript;
  json_int_t hits, misses, failed, passed;
} served;

// Runs it under `kiln exec`, with no word to kiln of the toolchain.
served serve_script_with(const char *program, const char *version);
served serve_script(void);
// A sanitizer's runtime has to be loaded before the drop-in, in a program that was built without.
const char *const *sanitizer_launcher(void);
