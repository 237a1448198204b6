// The file is a header, then uses to its end, as they lie in memory: it never leaves the machine.
// A header that fails its checksum counts as zeros, and a damaged use can only disturb the order of
// eviction.
#include "store/usage.h"

#include "base/clock.h"
#include "base/table.h"

#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

enum { FIRST_WRITE_SECONDS = 1, WRITE_SECONDS = 10, LOCK_WAIT_MS = 200 };
enum { WORTH_TAKING = 1 << 20, FILE_LIMIT = 16 << 20 };

typedef struct header {
  int64_t checksum, unused;
  tally counts;
} header;

typedef struct pending_use {
  use value;
  UT_hash_handle hh;
} pending_use;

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
  usage_count(self, COUNTER_FAULTS + fault, 1);
  if (!(atomic_fetch_or(&self->faults_logged, 1U << fault) & 1U << fault))
    log_at(self->log, KILN_LOG_WARNING, "%s", message);
}

void usage_note(usage_log *self, int64_t id) {
  pending_use *noted = NULL;
  const int64_t now = clock_date();
  pthread_mutex_lock(&self->lock);
  HASH_FIND_BYHASHVALUE(hh, self->pending, &id, sizeof id, (unsigned)id, noted);
  if (noted) {
    noted->value.time = now;
  } else if ((noted = malloc(sizeof *noted))) {
    *noted = (pending_use){{id, now}};
    HASH_ADD_BYHASHVALUE(hh, self->pending, value.id, sizeof id, (unsigned)id, noted);
    if (!HASH_WAS_ADDED(noted)) free(noted);
  }
  pthread_mutex_unlock(&self->lock);
}

void usage_hit(usage_log *self, entry *found, kiln_origin origin) {
  _Atomic uint64_t *lane = self->lanes[lane_of_thread()];
  lane[origin == KILN_ORIGIN_MEMORY ? COUNTER_MEMORY_HITS : COUNTER_DISK_HITS]++;
  lane[COUNTER_SAVED_MICROSECONDS] += (uint64_t)(found->summary.compile_seconds * MICROSECONDS);
  const unsigned period = self->period;
  if (found->noted == period || !found->id) return;
  found->noted = period;
  usage_note(self, found->id);
}

bool usage_is_due(usage_log *self, double now) {
  double due = self->due;
  return now >= due && atomic_compare_exchange_strong(&self->due, &due, now + WRITE_SECONDS);
}

tally usage_own(usage_log *self) {
  tally sum = {0};
  for (size_t lane = 0; lane < LANE_COUNT; lane++)
    for (size_t i = 0; i < COUNTER_COUNT; i++) sum.of[i] += self->lanes[lane][i];
  return sum;
}

static void take_pending(usage_log *self, buffer *out) {
  pending_use *noted = self->pending;
  HASH_CLEAR(hh, self->pending);
  for (pending_use *next; noted; noted = next) {
    next = noted->hh.next;
    buffer_add(out, &noted->value, sizeof noted->value);
    free(noted);
  }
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

// Adds what is new to the file, if `fd` is open. Returns the bytes of uses that it then holds.
static size_t update_file(usage_log *self, int fd, tally *total) {
  header head = {0};
  if (pread(fd, &head, sizeof head, 0) != sizeof head ||
      head.checksum != checksum_of_counts(&head.counts))
    head = (header){0};
  const tally own = usage_own(self);
  for (size_t i = 0; i < COUNTER_COUNT; i++) head.counts.of[i] += own.of[i] - self->written.of[i];
  head.checksum = checksum_of_counts(&head.counts);
  *total = head.counts;
  if (pwrite(fd, &head, sizeof head, 0) == sizeof head) self->written = own;

  buffer noted = {0};
  take_pending(self, &noted);
  const off_t end = lseek(fd, 0, SEEK_END) - (off_t)sizeof head;
  size_t size = end > 0 ? MIN((size_t)end, FILE_LIMIT) / sizeof(use) * sizeof(use) : 0;
  if (noted.size && size < FILE_LIMIT &&
      pwrite(fd, noted.data, noted.size, (off_t)(sizeof head + size)) == (ssize_t)noted.size)
    size += noted.size;
  buffer_free(&noted);
  return size;
}

// With `memory`, moves the file's uses there.
static uses visit_file(usage_log *self, tally *total, arena *memory) {
  const int fd = open_locked(self);
  const size_t size = update_file(self, fd, total);
  uses found = {memory && size ? arena_alloc(memory, size) : NULL, size / sizeof(use)};
  if (memory && !(found.items && pread(fd, found.items, size, sizeof(header)) == (ssize_t)size &&
                  ftruncate(fd, sizeof(header)) == 0))
    found.count = 0;
  if (fd >= 0) close(fd);
  return found;
}

static bool write_and_unlock(usage_log *self) {
  tally counts = usage_own(self);
  const bool news = self->pending || memcmp(&counts, &self->written, sizeof counts) != 0;
  const size_t held = news ? visit_file(self, &counts, NULL).count : 0;
  pthread_mutex_unlock(&self->lock);
  return held * sizeof(use) >= WORTH_TAKING;
}

bool usage_write(usage_log *self) {
  pthread_mutex_lock(&self->lock);
  return write_and_unlock(self);
}

void usage_write_if_free(usage_log *self) {
  if (pthread_mutex_trylock(&self->lock) == 0) write_and_unlock(self);
}

bool usage_has_uses(usage_log *self) {
  usage_write(self);
  return self->path && stamp_of(self->path).size > sizeof(header);
}

uses usage_take(usage_log *self, arena *memory) {
  pthread_mutex_lock(&self->lock);
  const uses taken = visit_file(self, &(tally){0}, memory);
  pthread_mutex_unlock(&self->lock);
  return taken;
}

tally usage_of_all(usage_log *self) {
  tally total;
  pthread_mutex_lock(&self->lock);
  visit_file(self, &total, NULL);
  pthread_mutex_unlock(&self->lock);
  return total;
}

void usage_forget(usage_log *self) {
  buffer dropped = {0};
  take_pending(self, &dropped);
  buffer_free(&dropped);
  self->written = usage_own(self);
}
