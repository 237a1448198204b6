#include "hiprtc/client.h"

#include "base/file.h"
#include "base/loaded.h"
#include "base/text.h"
#include "hiprtc/lookup.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// HIPRTC has no limit.
static const double timeout_seconds = 1e6;

#define KILN_CALLS(X)                                                                              \
  X(open)                                                                                          \
  X(close)                                                                                         \
  X(compile)                                                                                       \
  X(code_free)                                                                                     \
  X(current_device)                                                                                \
  X(get_setup) X(setup_free) X(error_status) X(error_text) X(error_log) X(error_clear)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MEMBER(name) typeof(kiln_##name) *name;

typedef struct calls {
  KILN_CALLS(MEMBER)
} calls;

static const calls *_Atomic library;
static kiln *_Atomic shared;
// Held for reading while the handle is in use.
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;

// Held for writing by a fork, whose child would get a library that is half loaded. It is no mutex,
// since a constructor may compile while another thread here waits for the loader.
static pthread_rwlock_t loading = PTHREAD_RWLOCK_INITIALIZER;

static void before_fork(void) { pthread_rwlock_wrlock(&loading); }

static void after_fork_in_parent(void) { pthread_rwlock_unlock(&loading); }

static void after_fork_in_child(void) { pthread_rwlock_init(&loading, nullptr); }

[[gnu::constructor]] static void watch_forks(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void *open_library(void) {
  arena memory = {};
  pthread_rwlock_rdlock(&loading);
  const char *folder = loaded_own_folder(&memory);
  void *loaded = folder ? dlopen(path_join(&memory, folder, KILN_LIBRARY), RTLD_NOW) : nullptr;
  pthread_rwlock_unlock(&loading);
  // A fork that was waiting began too early for the library's own handlers, so it goes first.
  pthread_rwlock_rdlock(&loading);
  pthread_rwlock_unlock(&loading);
  arena_free(&memory);
  return loaded;
}

static const calls *load_library(void) {
  if (library) return library;
  void *loaded = open_library();
  calls *table = loaded ? malloc(sizeof *table) : nullptr;
  if (!table) return nullptr;
#define FIND(name) *(void **)&table->name = lookup_really(loaded, "kiln_" #name);
  KILN_CALLS(FIND)
  const calls *none = nullptr;
  if (!atomic_compare_exchange_strong(&library, &none, table)) free(table);
  return library;
}

static kiln *open_handle(const calls *api, const vendor *hiprtc, kiln_error **error) {
  kiln *k = shared, *none = nullptr;
  if (k) return k;
  // No target rule applies to these requests, so a bad file of them is not to stop any.
  k = api->open(
      KILN_OPTIONS(.rocm = hiprtc ? hiprtc->path : nullptr, .target_rules = "/dev/null",
                   .worker_memory = environment_value("KILN_WORKER_MEMORY") ? 0 : UINT64_MAX),
      error);
  if (k && !atomic_compare_exchange_strong(&shared, &none, k)) api->close(k);
  return shared;
}

// Closing lets a prelude that is being made reach the cache, for the next run.
[[gnu::destructor]] static void close_at_exit(void) {
  if (pthread_rwlock_trywrlock(&in_use) != 0) return;
  if (shared) library->close(atomic_exchange(&shared, nullptr));
  pthread_rwlock_unlock(&in_use);
}

// A line for each compile, written at once, since the program may end in any way.
static void report(const char *outcome, double seconds) {
  const char *path = environment_value("KILN_HIPRTC_REPORT");
  const int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (fd < 0) return;
  dprintf(fd, "%s %.0f\n", outcome, 1e6 * seconds);
  close(fd);
}

void client_note_failure(void) { report("failed", 0); }

void client_decline(const char *reason) {
  const char *level = environment_value("KILN_LOG");
  if (level && (strcasecmp(level, "info") == 0 || strcasecmp(level, "debug") == 0))
    fprintf(stderr, "kiln: a compile is left to HIPRTC: %s\n", reason);
  report("passed", 0);
}

static answer answer_to(const calls *api, const kiln_error *error, arena *memory) {
  const kiln_status status = api->error_status(error);
  const char *log = api->error_log(error), *text = api->error_text(error);
  if (status == KILN_ERROR_UNSUPPORTED || status == KILN_ERROR_TOOLCHAIN ||
      status == KILN_ERROR_SYSTEM || status == KILN_ERROR_NO_DEVICE || status == KILN_ERROR_DEVICE)
    return (answer){VERDICT_DECLINED, nullptr, arena_text(memory, text)};
  client_note_failure();
  if (status == KILN_ERROR_COMPILE && *log)
    return (answer){VERDICT_REJECTED, nullptr, arena_text(memory, log)};
  return (answer){status == KILN_ERROR_COMPILE ? VERDICT_REJECTED : VERDICT_FATAL, nullptr,
                  arena_format(memory, "error: kiln: %s\n", text)};
}

answer client_compile(const vendor *hiprtc, kiln_request request, arena *memory) {
  const calls *api = load_library();
  if (!api)
    return (answer){VERDICT_DECLINED, nullptr,
                    KILN_LIBRARY " does not load from beside the drop-in"};
  kiln_error *error = nullptr;
  pthread_rwlock_rdlock(&in_use);
  kiln *k = open_handle(api, hiprtc, &error);
  const kiln_device *device = request.target ? nullptr : api->current_device(k, &error);
  if (device) request.target = device->target;
  request.timeout_seconds = timeout_seconds;
  const kiln_code *code = api->compile(k, &request, &error);
  pthread_rwlock_unlock(&in_use);
  if (code)
    report(code->origin == KILN_ORIGIN_COMPILED ? "miss" : "hit", code->entry->compile_seconds);
  const answer given =
      code ? (answer){VERDICT_COMPILED, code, code->log}
      : k  ? answer_to(api, error, memory)
           : (answer){VERDICT_DECLINED, nullptr, arena_text(memory, api->error_text(error))};
  api->error_clear(&error);
  return given;
}

void client_free_code(const kiln_code *code) {
  if (code) library->code_free(code);
}

const vendor *client_vendor(const void *caller) {
  const vendor *found = vendor_of(caller);
  const calls *api = found ? nullptr : load_library();
  if (!api) return found;
  pthread_rwlock_rdlock(&in_use);
  const kiln_setup *setup = api->get_setup(open_handle(api, nullptr, nullptr), nullptr);
  pthread_rwlock_unlock(&in_use);
  EACH_LISTED(path, setup ? setup->libraries : nullptr)
    if (text_starts_any(path_name(*path), KILN_LIST("libhiprtc.so", "libamdhip64.so")))
      found = vendor_adopt(*path);
  api->setup_free(setup);
  return found;
}
