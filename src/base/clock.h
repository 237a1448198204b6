#pragma once

#include <stdint.h>
#include <time.h>

// Seconds on the monotonic clock.
static inline double clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

constexpr int MICROSECONDS = 1000000;

// Microseconds since 1970.
static inline int64_t clock_date(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (int64_t)now.tv_sec * MICROSECONDS + now.tv_nsec / 1000;
}
