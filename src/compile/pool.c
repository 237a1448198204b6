#include "compile/pool.h"

#include "base/clock.h"
#include "base/table.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum { SIZE_LIMIT = 4096 };
constexpr double DEFAULT_IDLE_SECONDS = 30;
constexpr double LONGEST_WAIT_SECONDS = 86400;
// How long a worker keeps a CPU that another process wants, since a new one is slow to start.
constexpr double SLICE_SECONDS = 2;
// After pthread_exit in main, an idle worker's thread may be all that keeps the process alive.
constexpr double IDLE_SECONDS_WITHOUT_MAIN = 1;

// Workers are not tied to threads, so that whichever thread wakes can take the warmest.
typedef struct seat {
  worker process;
  turn turn;
  bool taken;
  work *running;
  double idle_since;
} seat;

static void init_conditions(pool *self) {
  pthread_cond_init(&self->work_arrived, nullptr);
  pthread_cond_init(&self->work_ended, nullptr);
  pthread_cond_init(&self->thread_ended, nullptr);
}

void pool_init(pool *self, unsigned size, double idle_seconds, const char *lock_file) {
  *self = (pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                 .size = MIN(size, SIZE_LIMIT),
                 .lock_file = lock_file,
                 .idle_seconds = idle_seconds > 0 ? idle_seconds : DEFAULT_IDLE_SECONDS};
  init_conditions(self);
}

static unsigned size_locked(pool *self) {
  if (!self->cpus.count) self->cpus = cpus_usable(&self->memory);
  if (!self->size) self->size = (unsigned)MAX(self->cpus.count, 1);
  return self->size;
}

unsigned pool_size(pool *self) {
  pthread_mutex_lock(&self->lock);
  const unsigned size = size_locked(self);
  pthread_mutex_unlock(&self->lock);
  return size;
}

static void wait_at_most(pool *self, pthread_cond_t *condition, double seconds) {
  const double end = clock_now() + MIN(seconds, LONGEST_WAIT_SECONDS);
  const struct timespec until = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
  pthread_cond_clockwait(condition, &self->lock, CLOCK_MONOTONIC, &until);
}

static bool key_is_running(const pool *self, const digest *key) {
  for (unsigned i = 0; i < self->seat_count; i++)
    if (self->seats[i].running && digest_equal(&self->seats[i].running->key, key)) return true;
  return false;
}

static work *next_work(const pool *self) {
  work *item = nullptr;
  DL_FOREACH(self->queue, item)
    if (!key_is_running(self, &item->key)) break;
  return item;
}

static void dequeue(pool *self, work *item, work_state state) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the item is in the queue
  DL_DELETE(self->queue, item);
  self->queued--;
  item->state = state;
}

// There are at least as many seats as threads, so a thread that holds none always finds one.
static seat *warmest_free_seat(const pool *self) {
  seat *best = nullptr;
  for (seat *each = self->seats; each < self->seats + self->seat_count; each++)
    if (!each->taken && (!best || each->idle_since > best->idle_since)) best = each;
  return best;
}

// A worker that makes way for another process's ends, or a machine would fill up with idle ones.
static void end_turn(pool *self, seat *place) {
  const bool wanted = turn_is_wanted(&place->turn);
  const bool keep = wanted && place->process.running && next_work(self) &&
                    clock_now() < place->turn.cpu_since + SLICE_SECONDS;
  turn_end(&place->turn, wanted);
  if (!wanted || keep) return;
  pthread_mutex_unlock(&self->lock);
  worker_stop(&place->process);
  pthread_mutex_lock(&self->lock);
  turn_end(&place->turn, false);
}

static void run_work(pool *self, work *item, seat *place) {
  dequeue(self, item, WORK_RUNNING);
  place->taken = true;
  place->running = item;
  turn_open(item->turn = &place->turn, self->lock_file, self->cpus, self->size);
  pthread_mutex_unlock(&self->lock);
  item->run(item, &place->process);
  pthread_mutex_lock(&self->lock);
  place->running = nullptr;
  item->state = WORK_DONE;
  if (item->dispose) item->dispose(item);
  self->ended++;
  pthread_cond_broadcast(&self->work_ended);
  if (self->queued > 1 || self->closing) pthread_cond_broadcast(&self->work_arrived);
  end_turn(self, place);
  place->taken = false;
  place->idle_since = place->process.running ? clock_now() : 0;
}

// proc(5): this link cannot be read once the main thread has ended.
static bool main_thread_has_ended(void) {
  char first;
  return readlink("/proc/self/cwd", &first, 1) < 0 && errno == ENOENT;
}

static double idle_seconds_left(const pool *self, const seat *place) {
  const double idled = clock_now() - place->idle_since;
  return self->closing || (idled >= IDLE_SECONDS_WITHOUT_MAIN && main_thread_has_ended())
             ? 0
             : self->idle_seconds - idled;
}

// Ends one worker that has idled long enough, or else sleeps until one may have or work arrives.
static void idle(pool *self) {
  double soonest = MIN(self->idle_seconds, IDLE_SECONDS_WITHOUT_MAIN);
  for (seat *each = self->seats; each < self->seats + self->seat_count; each++) {
    if (each->taken || !each->process.running) continue;
    const double left = idle_seconds_left(self, each);
    soonest = MIN(soonest, left);
    if (left > 0) continue;
    each->taken = true;
    pthread_mutex_unlock(&self->lock);
    worker_stop(&each->process);
    pthread_mutex_lock(&self->lock);
    each->taken = false;
    each->idle_since = 0;
    return;
  }
  self->idle_threads++;
  wait_at_most(self, &self->work_arrived, soonest);
  self->idle_threads--;
}

static bool has_idle_worker(const pool *self) {
  for (const seat *each = self->seats; each < self->seats + self->seat_count; each++)
    if (!each->taken && each->process.running) return true;
  return false;
}

// Each thread that ends joins the one that ended before it. This lets go of the lock.
static void join_last_ended(pool *self, bool take_its_place) {
  const pthread_t last = self->last_ended;
  const bool has_last = self->has_last_ended;
  self->last_ended = pthread_self();
  self->has_last_ended = take_its_place;
  pthread_mutex_unlock(&self->lock);
  if (has_last) pthread_join(last, nullptr);
}

// A thread that stayed with nothing to do would keep a process alive whose own have all ended.
static void *serve(void *user) {
  pool *self = user;
  pthread_mutex_lock(&self->lock);
  while (self->queue || (!self->closing && has_idle_worker(self))) {
    work *item = next_work(self);
    seat *place = item ? warmest_free_seat(self) : nullptr;
    if (place)
      run_work(self, item, place);
    else
      idle(self);
  }
  self->thread_count--;
  pthread_cond_broadcast(&self->thread_ended);
  join_last_ended(self, true);
  return nullptr;
}

// Returns 0 or an errno value. The thread blocks all signals, which are the application's.
static int add_thread(pool *self) {
  if (!self->seats) self->seats = calloc(self->size, sizeof *self->seats);
  if (!self->seats) return ENOMEM;
  pthread_t thread;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int cause = pthread_create(&thread, nullptr, serve, self);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!cause) self->thread_count++;
  self->seat_count = MAX(self->seat_count, self->thread_count);
  return cause;
}

bool pool_submit(pool *self, work *item, kiln_error **error) {
  pthread_mutex_lock(&self->lock);
  const bool short_handed =
      self->queued >= self->idle_threads && self->thread_count < size_locked(self);
  const int cause = short_handed ? add_thread(self) : 0;
  const bool served = self->thread_count > 0;
  if (served) {
    if (item->dispose)
      DL_PREPEND(self->queue, item);
    else
      DL_APPEND(self->queue, item);
    self->queued++;
    item->state = WORK_QUEUED;
    pthread_cond_signal(&self->work_arrived);
  }
  pthread_mutex_unlock(&self->lock);
  return served || FAIL(error, KILN_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
}

bool pool_is_done(pool *self, const work *item) {
  pthread_mutex_lock(&self->lock);
  const bool done = item->state == WORK_DONE;
  pthread_mutex_unlock(&self->lock);
  return done;
}

void pool_wait(pool *self, const work *item) {
  pthread_mutex_lock(&self->lock);
  while (item->state != WORK_DONE) pthread_cond_wait(&self->work_ended, &self->lock);
  pthread_mutex_unlock(&self->lock);
}

void pool_cancel(pool *self, work *item) {
  item->cancelled = true;
  pthread_mutex_lock(&self->lock);
  if (item->state == WORK_QUEUED) dequeue(self, item, WORK_DONE);
  pthread_mutex_unlock(&self->lock);
  pool_wait(self, item);
}

void pool_wait_for_any(pool *self, uint64_t *seen, double seconds) {
  pthread_mutex_lock(&self->lock);
  if (self->ended == *seen) wait_at_most(self, &self->work_ended, seconds);
  *seen = self->ended;
  pthread_mutex_unlock(&self->lock);
}

static void cancel_awaited_work(pool *self) {
  work *item = nullptr, *after = nullptr;
  DL_FOREACH_SAFE(self->queue, item, after)
    if (!item->dispose) dequeue(self, item, WORK_DONE);
  for (unsigned i = 0; i < self->seat_count; i++)
    if ((item = self->seats[i].running) && !item->dispose) item->cancelled = true;
}

void pool_free(pool *self) {
  pthread_mutex_lock(&self->lock);
  self->closing = true;
  cancel_awaited_work(self);
  pthread_cond_broadcast(&self->work_arrived);
  while (self->thread_count) pthread_cond_wait(&self->thread_ended, &self->lock);
  while (self->seat_count) worker_stop(&self->seats[--self->seat_count].process);
  free(self->seats);
  self->seats = nullptr;
  arena_free(&self->memory);
  join_last_ended(self, false);
}

void pool_before_fork(pool *self) { pthread_mutex_lock(&self->lock); }

static void forget_parent(pool *self) {
  for (seat *each = self->seats; each && each < self->seats + self->seat_count; each++) {
    if (each->running) each->running->state = WORK_DONE;
    // A thread that is gone may have been halfway through changing a taken worker's memory.
    if (each->taken) each->process.memory = (arena){};
    worker_disown(&each->process);
    turn_disown(&each->turn);
    *each = (seat){};
  }
  while (self->queue) dequeue(self, self->queue, WORK_DONE);
  self->seat_count = self->thread_count = self->idle_threads = 0;
  self->has_last_ended = false;
  init_conditions(self);
}

void pool_after_fork(pool *self, bool in_child) {
  if (in_child) forget_parent(self);
  pthread_mutex_unlock(&self->lock);
}
