#include "base/descriptors.h"

#include "base/file.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NUMBER_BITS = 31 };

// A descriptor's number under its file's inode; or 0.
static _Atomic uint64_t sentinel;

static int number_of(uint64_t watched) { return (int)(watched & INT32_MAX); }

static uint64_t identify(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0
             ? (status.st_ino ^ status.st_dev << 20) << NUMBER_BITS | (uint64_t)fd
             : 0;
}

void descriptors_watch(void) {
  const int fd =
      sentinel ? -1 : descriptor_above(memfd_create("kiln-sentinel", MFD_CLOEXEC), STDERR_FILENO);
  uint64_t none = 0;
  if (fd >= 0 && !atomic_compare_exchange_strong(&sentinel, &none, identify(fd))) close(fd);
}

bool descriptors_are_lost(void) {
  const uint64_t watched = sentinel;
  return watched && identify(number_of(watched)) != watched;
}

void descriptors_stop_watching(void) {
  if (sentinel && !descriptors_are_lost()) close(number_of(atomic_exchange(&sentinel, 0)));
}
