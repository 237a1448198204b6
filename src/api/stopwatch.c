#include "api/stopwatch.h"

#include <stdlib.h>

bool stopwatch_open(stopwatch *self, const runtime *api, kiln_error **error) {
  *self = (stopwatch){api};
  int status = api->create_event(&self->start, 0);
  if (!status) status = api->create_event(&self->end, 0);
  return runtime_check(api, status, "make an event", error);
}

void stopwatch_close(stopwatch *self) {
  if (self->start) self->api->destroy_event(self->start);
  if (self->end) self->api->destroy_event(self->end);
}

double stopwatch_time(const stopwatch *self, const kiln_kernel *kernel,
                      const kiln_launch_options *how, const kiln_arg *args, kiln_error **error) {
  const runtime *api = self->api;
  float milliseconds = 0;
  if (*error) return 0;
  api->record_event(self->start, nullptr);
  if (!kernel_launch(kernel, how, args, error)) return 0;
  int status = api->record_event(self->end, nullptr);
  if (!status) status = api->await_event(self->end);
  if (!status) status = api->time_events(&milliseconds, self->start, self->end);
  runtime_check(api, status, "run it", error);
  return milliseconds / 1e3;
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *seconds, size_t count) {
  qsort(seconds, count, sizeof *seconds, compare_times);
  return seconds[count / 2];
}
