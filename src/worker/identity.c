#include "worker/identity.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

enum { PIECE_SIZE = 128 << 10 };

static struct {
  pthread_t thread;
  bool started;
  buffer hashes;
  kiln_error *error;
} work;

// XXH3 rather than SHA-256: these are 200 MB of code that the worker trusts enough to run. They are
// read, since mapping them would hold up a compile's page faults.
static void hash_library(const char *path, XXH3_state_t *state, char *piece) {
  const int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  ssize_t size = 0;
  XXH3_128bits_reset(state);
  while ((size = read(fd, piece, PIECE_SIZE)) > 0) XXH3_128bits_update(state, piece, (size_t)size);
  close(fd);
  if (size < 0) error_set(&work.error, KILN_ERROR_TOOLCHAIN, "cannot read %s", path);
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(state));
  buffer_add(&work.hashes, &hash, sizeof hash);
}

static void *hash_all(void *user) {
  const toolchain *tools = user;
  XXH3_state_t *state = XXH3_createState();
  char *piece = malloc(PIECE_SIZE);
  EACH(library, tools->libraries)
    if (state && piece) hash_library(library->path, state, piece);
  if (!state || !piece || work.hashes.failed) error_set_no_memory(&work.error);
  XXH3_freeState(state);
  free(piece);
  return nullptr;
}

void identity_prepare(const toolchain *tools) {
  if (!work.started)
    work.started = pthread_create(&work.thread, nullptr, hash_all, (void *)tools) == 0;
}

bool identity_of(const toolchain *tools, digest *identity, kiln_error **error) {
  if (work.started)
    pthread_join(work.thread, nullptr);
  else
    hash_all((void *)tools);
  *identity = digest_of(buffer_bytes(&work.hashes));
  error_move(error, work.error);
  buffer_free(&work.hashes);
  work.error = nullptr;
  work.started = false;
  if (!toolchain_is_unchanged(tools))
    error_set(error, KILN_ERROR_CRASH, "the toolchain changed while it was being read");
  return !*error;
}
