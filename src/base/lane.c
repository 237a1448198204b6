#include "base/lane.h"

#include <stdatomic.h>

unsigned lane_of_thread(void) {
  static atomic_uint threads;
  static thread_local unsigned number;
  if (!number) number = ++threads;
  return number % LANE_COUNT;
}
