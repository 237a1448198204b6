// kiln-bench-loose COUNT: reads loose/N.co and hashes each with SHA-1, as CuPy reads its cache.
#include <fcntl.h>
#include <nettle/sha1.h>
#include <nettle/version.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_and_hash(const char *path) {
  struct stat status = {};
  struct sha1_ctx state;
  uint8_t hash[SHA1_DIGEST_SIZE];
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return 0;
  uint8_t *code = fstat(fd, &status) == 0 ? malloc((size_t)status.st_size) : nullptr;
  const int whole = code && read(fd, code, (size_t)status.st_size) == status.st_size;
  close(fd);
  sha1_init(&state);
  if (whole) sha1_update(&state, (size_t)status.st_size, code);
#if NETTLE_VERSION_MAJOR >= 4
  sha1_digest(&state, hash);
#else
  sha1_digest(&state, sizeof hash, hash);
#endif
  free(code);
  return whole;
}

int main(int argc, char **argv) {
  for (long i = argc > 1 ? strtol(argv[1], nullptr, 10) : 0; i > 0; i--) {
    char path[64];
    snprintf(path, sizeof path, "loose/%ld.co", i);
    if (!read_and_hash(path)) return 1;
  }
  return 0;
}
