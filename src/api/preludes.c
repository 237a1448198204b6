#include "api/preludes.h"

#include "api/toolchains.h"

#include <stdlib.h>

// Making one takes about as long as a small compile.
constexpr double PRELUDE_SECONDS = 60;

typedef struct making {
  work work; // its key is the prelude's
  prelude_need need;
  bool replaces_stale;
} making;

// Returns whether the claim changed hands as asked.
static bool set_claim(const prelude_need *need, const digest *key, bool claimed) {
  kiln *k = need->k;
  const digest claim = digest_of_pair(&need->tools->identity, digest_bytes(key));
  digest *found = nullptr;
  pthread_mutex_lock(&k->lock);
  EACH(held, k->claimed_preludes)
    if (digest_equal(held, &claim)) found = held;
  if (claimed && !found) PUSH(&k->memory, k->claimed_preludes, claim);
  if (!claimed && found) *found = k->claimed_preludes.items[--k->claimed_preludes.count];
  pthread_mutex_unlock(&k->lock);
  return claimed != (found != nullptr);
}

static void keep_prelude(void *user, const digest *key, bytes prelude) {
  const prelude_need *need = user;
  store_put_prelude(&need->k->cache, &need->tools->identity, key, prelude);
  set_claim(need, key, false);
  log_at(&need->k->log, KILN_LOG_INFO, "made a prelude for %s", need->request->target.id);
}

// Many processes may lack the same prelude at once. The one that makes it saves them all time, so
// it does not queue behind them.
static bool is_left_to_this_process(making *task) {
  const prelude_need *need = &task->need;
  if (!turn_try_key(task->work.turn, &task->work.key)) return false;
  arena memory = {};
  const bool stored =
      !task->replaces_stale &&
      store_find_prelude(&need->k->cache, &need->tools->identity, &task->work.key, &memory).size;
  arena_free(&memory);
  if (!stored) turn_take_cpu(task->work.turn, true, &task->work.cancelled);
  return !stored;
}

static void run_making(work *self, worker *assigned) {
  prelude_need *need = &((making *)self)->need;
  if (!is_left_to_this_process((making *)self)) {
    set_claim(need, &self->key, false);
    return;
  }
  arena memory = {};
  kiln_error *error = nullptr;
  const toolchain *tools =
      toolchain_in_worker(need->k, PLATFORM_AMD, self, assigned, need->request, &error);
  if (tools && digest_equal(&tools->identity, &need->tools->identity)) {
    worker_set_limits(assigned, PRELUDE_SECONDS, nullptr);
    const bytes prelude = session_precompile(assigned, need->request, &self->key, &memory, &error);
    if (prelude.size) keep_prelude(need, &self->key, prelude);
  }
  if (error) log_at(&need->k->log, KILN_LOG_INFO, "no prelude: %s", kiln_error_text(error));
  kiln_error_clear(&error);
  arena_free(&memory);
}

static void dispose_making(work *self) {
  job_release(((making *)self)->need.request);
  free(self);
}

static void make_in_background(const prelude_need *need, const digest *key, bool stale) {
  making *task = malloc(sizeof *task);
  if (!task) return;
  *task = (making){{.run = run_making, .dispose = dispose_making, .key = *key}, *need, stale};
  job_retain(need->request);
  kiln_error *error = nullptr;
  if (!pool_submit(&need->k->workers, &task->work, &error)) dispose_making(&task->work);
  kiln_error_clear(&error);
}

static message_kind find_prelude(void *user, const digest *key, bool stale, arena *memory,
                                 bytes *prelude) {
  const prelude_need *need = user;
  if (!stale) *prelude = store_find_prelude(&need->k->cache, &need->tools->identity, key, memory);
  if (prelude->size) return MESSAGE_PRELUDE;
  if (!set_claim(need, key, true)) return MESSAGE_NO_PRELUDE;
  if (need->among_many) return MESSAGE_MAKE_PRELUDE;
  make_in_background(need, key, stale);
  return MESSAGE_NO_PRELUDE;
}

prelude_source preludes_for(prelude_need *need) {
  return (prelude_source){find_prelude, keep_prelude, need};
}
