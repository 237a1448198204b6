#include "progress_bar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, USUAL_COLUMNS = 80 };
static const double redraw_seconds = 0.08;

double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

progress_bar progress_bar_start(void) {
  return (progress_bar){.enabled = isatty(STDERR_FILENO), .started = seconds_now()};
}

double progress_bar_elapsed(const progress_bar *bar) { return seconds_now() - bar->started; }

static int terminal_columns(void) {
  struct winsize size;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_bar_update(progress_bar *bar, const kiln_counts *counts) {
  if (!bar->enabled || !counts->total ||
      (bar->showing && seconds_now() - bar->drawn < redraw_seconds))
    return;
  // Hits take no time, so the pace is that of the compiles.
  const size_t slow = counts->compiled + counts->failed;
  const size_t done = slow + counts->cached + counts->missing;
  char left[32] = "?", filled[BAR_WIDTH + 1] = "", status[96];
  if (slow) {
    const double pace = progress_bar_elapsed(bar) / (double)slow;
    const long seconds = (long)(pace * (double)(counts->total - done) + 0.5);
    snprintf(left, sizeof left, "%ld:%02ld", seconds / 60, seconds % 60);
  }
  int width = snprintf(status, sizeof status, "%zu/%zu, %s left", done, counts->total, left);
  if (counts->failed)
    width +=
        snprintf(status + width, sizeof status - (size_t)width, ", %zu failed", counts->failed);
  // A line that wrapped could not be drawn over.
  const int columns = terminal_columns() - 1, room = columns - width - 3;
  const int cells = room < 0 ? 0 : room < BAR_WIDTH ? room : BAR_WIDTH;
  memset(filled, '#', (size_t)cells * done / counts->total);
  fprintf(stderr, "\r[%-*s] %.*s\033[K", cells, filled, columns - cells - 3, status);
  bar->showing = true;
  bar->drawn = seconds_now();
}

void progress_bar_erase(progress_bar *bar) {
  if (bar->showing) fputs("\r\033[K", stderr);
  bar->showing = false;
}
