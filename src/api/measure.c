// Times a manifest's kernel on inputs made from its declared arguments.
#include "api/inputs.h"
#include "api/stopwatch.h"
#include "base/clock.h"

enum { WARM_UP = 2, FEWEST_ROUNDS = 3, MOST_ROUNDS = 101 };
constexpr double BUDGET_SECONDS = 1;

static double time_launches(const kiln_kernel *kernel, const kiln_arg *args, kiln_error **error) {
  stopwatch watch;
  double seconds[WARM_UP + MOST_ROUNDS];
  size_t rounds = 0;
  stopwatch_open(&watch, kernel->function.device->api, error);
  for (const double deadline = clock_now() + BUDGET_SECONDS;
       !*error && rounds < COUNT_OF(seconds) &&
       (rounds < WARM_UP + FEWEST_ROUNDS || clock_now() < deadline);
       rounds++)
    seconds[rounds] = stopwatch_time(&watch, kernel, nullptr, args, error);
  stopwatch_close(&watch);
  return *error ? 0 : median_of(seconds + WARM_UP, rounds - WARM_UP);
}

kiln_timing kiln_measure(const kiln_kernel *kernel, const char *const *values, kiln_error **error) {
  if (!kernel_is_usable(kernel, error)) return (kiln_timing){};
  kiln_error *cause = nullptr;
  kiln_timing timing = {};
  made_inputs made;
  if (inputs_make(&made, kernel, values, false, &cause))
    timing = (kiln_timing){time_launches(kernel, made.args, &cause), made.bytes};
  inputs_free(&made);
  return kernel_report(kernel, cause, error) ? timing : (kiln_timing){};
}
