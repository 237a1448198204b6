// A bar with the time left, on standard error if that is a terminal.
#pragma once

#include "kiln/kiln.h"

typedef struct progress_bar {
  bool enabled, showing;
  double started, drawn;
} progress_bar;

// On the monotonic clock.
double seconds_now(void);

progress_bar progress_bar_start(void);
double progress_bar_elapsed(const progress_bar *bar);
void progress_bar_update(progress_bar *bar, const kiln_counts *counts);
// Call it before printing anything else.
void progress_bar_erase(progress_bar *bar);
