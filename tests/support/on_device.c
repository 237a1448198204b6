#include "support/on_device.h"

#include <math.h>
#include <unistd.h>

// The runtime does not survive a fork, so only a child may look.
const char *prepare_suite(void) {
  release_at_exit();
  const pid_t child = fork();
  if (!child) _exit(kiln_device_count(kiln_open(nullptr, nullptr), nullptr));
  const int devices = wait_for_program(child, nullptr);
  require(devices < 128, "the runtime crashed");
  if (devices) printf("on %d device%s\n", devices, devices > 1 ? "s" : "");
  fflush(stdout);
  return devices ? nullptr : "there is no GPU";
}

void copy(void *to, const void *from, size_t size) {
  ck_assert(kiln_device_copy(handle(), to, from, size, nullptr));
}

void *on_device(const void *host, size_t size) {
  void *device = kiln_device_alloc(handle(), size, nullptr);
  copy(device, host, size);
  return device;
}

array random_array(int count) {
  const size_t size = (size_t)(count + MARGIN) * sizeof(float);
  array made = {count, (float *)(void *)format("%*s", (int)size, "")};
  for (int i = 0; i < count + MARGIN; i++) made.host[i] = (float)random_below(2001) / 1000 - 1;
  made.device = on_device(made.host, size);
  return made;
}

void assert_matches(array both, float tolerance) {
  const array seen = random_array(both.count);
  copy(seen.host, both.device, (size_t)(both.count + MARGIN) * sizeof(float));
  int i = 0;
  while (i < both.count + MARGIN && fabsf(seen.host[i] - both.host[i]) <= tolerance) i++;
  ck_assert_msg(i == both.count + MARGIN, "item %d of %d is %g, not %g", i, both.count,
                seen.host[i], both.host[i]);
}
