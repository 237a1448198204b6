// The file is a header, then uses to its end, as they lie in memory: it never leaves the machine.
// A header that fails its checksum counts as zeros, and a damaged use can only disturb the order of
// eviction.
#include "store/usage.h"

#include "base/clock.h"
#include "base/size_signal.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

enum { LOCK_WAIT_MS = 200 };
constexpr double FIRST_WRITE_SECONDS = 1;
constexpr double WRITE_SECONDS = 10;
// Repeats are dropped whenever a list has grown to twice its size and this many more.
enum { SLACK_USES = 16384, MOST_USES = 4 << 20 };

typedef struct header {
  int64_t checksum;
  uint64_t distinct; // uses, when repeats were last dropped
  tally counts;
} header;

static int compare_uses(const void *left, const void *right) {
  const use *a = left, *b = right;
  if (a->id != b->id) return a->id < b->id ? -1 : 1;
  return (a->time < b->time) - (a->time > b->time);
}

static size_t count_uses(const buffer *list) { return list->size / sizeof(use); }

static bool has_grown(size_t count, uint64_t distinct) {
  return count > SLACK_USES + 2 * MIN(distinct, MOST_USES);
}

// Leaves the latest use of each id, sorted by id.
static void drop_repeats(buffer *list) {
  use *all = (use *)(void *)list->data;
  size_t kept = 0;
  if (all) qsort(all, count_uses(list), sizeof *all, compare_uses);
  for (size_t i = 0; all && i < count_uses(list); i++)
    if (!kept || all[i].id != all[kept - 1].id) all[kept++] = all[i];
  list->size = kept * sizeof *all;
}

void usage_init(usage_log *self, const char *path, const logger *log) {
  self->path = path;
  self->log = log;
  self->period = 1;
  self->due = clock_now() + FIRST_WRITE_SECONDS;
  self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void usage_count(usage_log *self, unsigned which, uint64_t amount) {
  self->lanes[lane_of_thread()][which] += amount;
}

void usage_fault(usage_log *self, kiln_fault fault, const char *message) {
  usage_count(self, COUNTER_FAULTS + (unsigned)fault, 1);
  if (!(atomic_fetch_or(&self->faults_logged, 1U << fault) & 1U << fault))
    log_at(self->log, KILN_LOG_WARNING, "%s", message);
}

void usage_note(usage_log *self, int64_t id) {
  const use noted = {id, clock_date()};
  pthread_mutex_lock(&self->lock);
  buffer_add(&self->pending, &noted, sizeof noted);
  if (has_grown(count_uses(&self->pending), self->distinct)) {
    drop_repeats(&self->pending);
    self->distinct = count_uses(&self->pending);
  }
  pthread_mutex_unlock(&self->lock);
}

void usage_hit(usage_log *self, entry *found, kiln_origin origin) {
  _Atomic uint64_t *lane = self->lanes[lane_of_thread()];
  static const counter counters[] = {[KILN_ORIGIN_MEMORY] = COUNTER_MEMORY_HITS,
                                     [KILN_ORIGIN_DISK] = COUNTER_DISK_HITS,
                                     [KILN_ORIGIN_PACK] = COUNTER_PACK_HITS,
                                     [KILN_ORIGIN_REMOTE] = COUNTER_REMOTE_HITS};
  lane[counters[origin]]++;
  lane[COUNTER_SAVED_MICROSECONDS] += (uint64_t)(found->summary.compile_seconds * MICROSECONDS);
  const unsigned period = self->period;
  if (found->noted == period || !found->id) return;
  found->noted = period;
  usage_note(self, found->id);
}

tally usage_own(usage_log *self) {
  tally sum = {};
  for (size_t lane = 0; lane < LANE_COUNT; lane++)
    for (size_t i = 0; i < COUNTER_COUNT; i++) sum.of[i] += self->lanes[lane][i];
  return sum;
}

static void clear_pending(usage_log *self) {
  buffer_free(&self->pending);
  self->distinct = 0;
  self->period++;
}

static int64_t checksum_of_counts(const tally *counts) {
  return checksum_of((bytes){(const char *)counts, sizeof *counts});
}

static int open_locked(const usage_log *self) {
  const int fd = self->path ? file_open_private(self->path) : -1;
  if (fd < 0 || file_lock(fd, LOCK_EX, LOCK_WAIT_MS)) return fd;
  close(fd);
  return -1;
}

static bool write_at(int fd, size_t offset, const void *data, size_t size) {
  const bool held = size_signal_hold(),
             written = pwrite(fd, data, size, (off_t)offset) == (ssize_t)size;
  size_signal_release(held);
  return written;
}

static size_t count_in_file(int fd) {
  const off_t size = lseek(fd, 0, SEEK_END) - (off_t)sizeof(header);
  return size > 0 ? MIN((size_t)size / sizeof(use), 3 * (size_t)MOST_USES) : 0;
}

// Moves the file's uses to the handle's own.
static void read_back(usage_log *self, int fd) {
  const size_t size = count_in_file(fd) * sizeof(use);
  char *room = buffer_extend(&self->pending, size);
  if (room && (pread(fd, room, size, sizeof(header)) != (ssize_t)size ||
               ftruncate(fd, sizeof(header)) != 0))
    self->pending.size -= size;
  drop_repeats(&self->pending);
}

// Adds what is new to the file, and returns its counts. With `taken`, moves all uses there instead.
static tally update_file(usage_log *self, buffer *taken) {
  const int fd = open_locked(self);
  header head = {};
  if (pread(fd, &head, sizeof head, 0) != sizeof head ||
      head.checksum != checksum_of_counts(&head.counts))
    head = (header){};
  const tally own = usage_own(self);
  for (size_t i = 0; i < COUNTER_COUNT; i++) head.counts.of[i] += own.of[i] - self->written.of[i];
  head.checksum = checksum_of_counts(&head.counts);
  if (taken || has_grown(count_in_file(fd), head.distinct)) {
    read_back(self, fd);
    head.distinct = taken ? 0 : count_uses(&self->pending);
  }
  if (write_at(fd, 0, &head, sizeof head)) self->written = own;
  if (taken)
    buffer_add(taken, self->pending.data, self->pending.size);
  else if (self->pending.size)
    write_at(fd, sizeof head + count_in_file(fd) * sizeof(use), self->pending.data,
             self->pending.size);
  clear_pending(self);
  if (fd >= 0) close(fd);
  return head.counts;
}

static void write_and_unlock(usage_log *self) {
  const tally own = usage_own(self);
  if (self->pending.size || memcmp(&own, &self->written, sizeof own) != 0)
    update_file(self, nullptr);
  pthread_mutex_unlock(&self->lock);
}

void usage_write(usage_log *self) {
  pthread_mutex_lock(&self->lock);
  write_and_unlock(self);
}

void usage_write_if_free(usage_log *self) {
  if (pthread_mutex_trylock(&self->lock) == 0) write_and_unlock(self);
}

void usage_write_if_due(usage_log *self, double now) {
  double due = self->due;
  if (now >= due && atomic_compare_exchange_strong(&self->due, &due, now + WRITE_SECONDS))
    usage_write(self);
}

bool usage_has_uses(usage_log *self) {
  usage_write(self);
  return self->path && stamp_of(self->path).size > sizeof(header);
}

uses usage_take(usage_log *self, arena *memory) {
  buffer taken = {};
  pthread_mutex_lock(&self->lock);
  update_file(self, &taken);
  pthread_mutex_unlock(&self->lock);
  const bytes all = buffer_finish(&taken, memory);
  return (uses){(use *)(void *)all.data, memory->failed ? 0 : all.size / sizeof(use)};
}

tally usage_of_all(usage_log *self) {
  pthread_mutex_lock(&self->lock);
  const tally total = update_file(self, nullptr);
  pthread_mutex_unlock(&self->lock);
  return total;
}

void usage_forget(usage_log *self) {
  clear_pending(self);
  self->written = usage_own(self);
}
