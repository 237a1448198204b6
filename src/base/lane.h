// Data that every thread changes on every hit is kept once for each lane, so that threads do not
// fight over its cache line. Threads share a lane only when there are more of them than lanes.
#pragma once

enum { LANE_COUNT = 64, CACHE_LINE = 64 };

// The calling thread's.
unsigned lane_of_thread(void);
