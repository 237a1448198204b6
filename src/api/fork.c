#include "api/fork.h"

#include "base/descriptors.h"
#include "base/table.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t registered = PTHREAD_ONCE_INIT;
static kiln *open_handles;

static void before_fork(void) {
  databases_before_fork();
  pthread_mutex_lock(&lock);
  kiln *k = nullptr;
  DL_FOREACH(open_handles, k) {
    pthread_mutex_lock(&k->recent.lock);
    shortcuts_lock(&k->shortcuts);
    pthread_mutex_lock(&k->lock);
    pool_before_fork(&k->workers);
    store_before_fork(&k->cache);
  }
}

static void after_fork(bool in_child) {
  kiln *k = nullptr;
  DL_FOREACH(open_handles, k) {
    store_after_fork(&k->cache, in_child);
    pool_after_fork(&k->workers, in_child);
    if (in_child) {
      k->claimed_preludes.count = 0;
      // What is on the device is the parent's, and no runtime lets a child touch it.
      gpus_init(&k->gpus);
      kernel_table_init(&k->loaded, k->loaded.limit);
    }
    pthread_mutex_unlock(&k->lock);
    shortcuts_unlock(&k->shortcuts);
    pthread_mutex_unlock(&k->recent.lock);
  }
  pthread_mutex_unlock(&lock);
  databases_after_fork(in_child);
}

static void after_fork_in_parent(void) { after_fork(false); }

static void after_fork_in_child(void) {
  after_fork(true);
  descriptors_stop_watching();
}

// Many programs exit without closing their handle. What they hit would look unused, and each later
// process would have to read through the database's log.
[[gnu::destructor]] static void tidy_at_exit(void) {
  if (pthread_mutex_trylock(&lock) != 0) return;
  kiln *k = nullptr;
  DL_FOREACH(open_handles, k) store_at_exit(&k->cache);
  pthread_mutex_unlock(&lock);
}

static void register_handlers(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void fork_watch(kiln *k) {
  pthread_once(&registered, register_handlers);
  pthread_mutex_lock(&lock);
  DL_APPEND(open_handles, k);
  pthread_mutex_unlock(&lock);
}

void fork_unwatch(kiln *k) {
  pthread_mutex_lock(&lock);
  DL_DELETE(open_handles, k);
  pthread_mutex_unlock(&lock);
}
