// A turn is a lock on a range of an empty file. These locks belong to the open file rather than the
// process, so they work between threads, and the system drops them when their holder dies.
//
// A range is as long as its holder's process ID, which is how a waiter finds out that the holder is
// stopped. It then uses the next of the place's spare ranges.
#include "compile/turn.h"

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum { PID_BITS = 23, SPARE_BITS = 2, KEY_BITS = 36 };
enum { SHORTEST_PAUSE_US = 500, LONGEST_PAUSE_US = 8000 };
constexpr double LONGEST_WAIT_SECONDS = 3600;
// A tracer stops a process at every call, so only one that keeps another waiting is looked at.
static const double look_for_stopped_seconds = 1;

// The waiter that is next for a CPU holds its queue. Each key has two places.
enum { QUEUES = 0, CPUS = MOST_CPUS, EXTRA_CPUS = 2 * MOST_CPUS, KEYS = 4 * MOST_CPUS };

static struct flock range_of(short type, off_t place, off_t spare, off_t size) {
  return (struct flock){.l_type = type,
                        .l_whence = SEEK_SET,
                        .l_start = ((place << SPARE_BITS) + spare) << PID_BITS,
                        .l_len = size};
}

// The holder's process ID, or 0.
static off_t holder_of(const turn *self, off_t place, off_t spare) {
  struct flock range = range_of(F_WRLCK, place, spare, 1);
  return fcntl(self->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK ? range.l_len : 0;
}

static bool is_stopped(off_t pid) {
  arena memory = {};
  const char *after_name =
      strrchr(file_text_or_empty(&memory, arena_format(&memory, "/proc/%ld/stat", (long)pid)), ')');
  const bool stopped = after_name && text_starts_any(after_name, KILN_LIST(") T", ") t"));
  arena_free(&memory);
  return stopped;
}

static bool try_place(const turn *self, off_t place, bool pass_stopped) {
  for (off_t spare = 0; spare < 1 << SPARE_BITS; spare++) {
    struct flock range = range_of(F_WRLCK, place, spare, getpid());
    if (fcntl(self->fd, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES))
      return true;
    if (!pass_stopped || !is_stopped(holder_of(self, place, spare))) return false;
  }
  return true;
}

// A count of 0 reaches to the end.
static void leave_places(const turn *self, off_t first, off_t count) {
  struct flock range = range_of(F_UNLCK, first, 0, count << (SPARE_BITS + PID_BITS));
  fcntl(self->fd, F_OFD_SETLK, &range);
}

void turn_leave_cpu(turn *self) {
  if (self->fd) leave_places(self, 0, KEYS);
  self->cpu_since = 0;
}

static bool try_any(const turn *self, const off_t *places, size_t count, bool pass_stopped) {
  for (size_t i = 0; i < count; i++)
    if (try_place(self, places[i], pass_stopped)) return true;
  return false;
}

// Polls, since a wait in the kernel could be neither cancelled nor limited.
static void await_any(const turn *self, const off_t *places, size_t count,
                      const atomic_bool *cancelled) {
  const double start = clock_now();
  for (unsigned pause = SHORTEST_PAUSE_US; !*cancelled; pause = MIN(2 * pause, LONGEST_PAUSE_US)) {
    const double waited = clock_now() - start;
    if (waited > LONGEST_WAIT_SECONDS ||
        try_any(self, places, count, waited > look_for_stopped_seconds))
      return;
    usleep(pause);
  }
}

void turn_open(turn *self, const char *path, cpu_numbers cpus, unsigned workers) {
  const int fd = self->fd || !path ? -1 : file_open_private(path);
  if (fd > 0) *self = (turn){fd, cpus, workers};
}

void turn_disown(turn *self) {
  if (self->fd && !descriptors_are_lost()) close(self->fd);
  *self = (turn){};
}

void turn_end(turn *self, bool keep_cpu) {
  if (descriptors_are_lost()) turn_disown(self);
  if (!self->fd) return;
  // Closing is not enough: a child that is being spawned has the file open too.
  leave_places(self, keep_cpu ? KEYS : 0, 0);
  if (!keep_cpu) turn_disown(self);
}

static off_t place_of_key(const digest *key) {
  const uint64_t hash = (uint64_t)checksum_of(digest_bytes(key));
  return KEYS + 2 * (off_t)(hash >> (64 - KEY_BITS));
}

bool turn_try_key(turn *self, const digest *key) {
  return !self->fd || try_place(self, place_of_key(key), false);
}

static void let_holder_finish(turn *self, off_t place, const atomic_bool *cancelled) {
  // The holder may need this CPU.
  turn_leave_cpu(self);
  await_any(self, &place, 1, cancelled);
  leave_places(self, place, 1);
}

// If the first holder leaves nothing, it may have been killed, so one of the waiters tries again in
// the key's second place. If that leaves nothing either, the source fails or cannot be kept, and
// the rest go ahead side by side.
bool turn_take_key(turn *self, const digest *key, bool (*settled)(void *user), void *user,
                   const atomic_bool *cancelled) {
  if (!self->fd) return settled(user);
  const off_t first = place_of_key(key), second = first + 1;
  if (!holder_of(self, second, 0)) {
    if (try_place(self, first, false)) return settled(user);
    let_holder_finish(self, first, cancelled);
  }
  if (try_place(self, second, false)) return settled(user);
  if (settled(user)) return true;
  let_holder_finish(self, second, cancelled);
  return settled(user);
}

bool turn_take_cpu(turn *self, bool urgent, const atomic_bool *cancelled) {
  if (!self->fd || self->cpu_since > 0) return false;
  arena memory = {};
  VECTOR(off_t) places = {};
  const cpu_numbers allowed = self->cpus;
  EACH(cpu, allowed) PUSH(&memory, places, CPUS + *cpu);
  for (unsigned i = (unsigned)allowed.count; i < self->workers; i++)
    PUSH(&memory, places, EXTRA_CPUS + i);
  // A process that is pinned to some CPUs queues only with those that share them.
  const off_t queue = self->queue = QUEUES + (allowed.count ? allowed.items[0] : 0);
  const bool waits = !memory.failed && ((!urgent && holder_of(self, queue, 0)) ||
                                        !try_any(self, places.items, places.count, false));
  if (waits && !urgent) await_any(self, &queue, 1, cancelled);
  if (waits) await_any(self, places.items, places.count, cancelled);
  if (waits) leave_places(self, queue, 1);
  self->cpu_since = clock_now();
  arena_free(&memory);
  return waits;
}

bool turn_is_wanted(const turn *self) {
  return self->cpu_since > 0 && holder_of(self, self->queue, 0);
}
