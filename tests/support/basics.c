#include "support/basics.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Reachable from here, they are not leaks.
typedef struct lasting {
  struct lasting *next;
  char *text;
} lasting;
static lasting *_Atomic all_lasting;

void give_up(const char *what) {
  fprintf(stderr, "cannot go on: %s (last error: %s)\n", what, strerror(errno));
  exit(1);
}

static char *make_lasting(char *text) {
  lasting *node = malloc(sizeof *node);
  require(node && text, "out of memory");
  node->text = text;
  node->next = atomic_exchange(&all_lasting, node);
  return text;
}

char *format(const char *pattern, ...) {
  char *text = nullptr;
  va_list arguments;
  va_start(arguments, pattern);
  require(vasprintf(&text, pattern, arguments) >= 0, pattern);
  va_end(arguments);
  return make_lasting(text);
}

char *read_file(const char *path, size_t *size) {
  char *text = nullptr, piece[4096];
  size_t total = 0;
  FILE *from = fopen(path, "rb"), *to = open_memstream(&text, &total);
  require(from && to, path);
  while (!feof(from) && !ferror(from)) fwrite(piece, 1, fread(piece, 1, sizeof piece, from), to);
  fclose(from);
  fclose(to);
  if (size) *size = total;
  return make_lasting(text);
}

const char *const *concatenated(const char *const *first, const char *const *second) {
  size_t count = 0, more = 0;
  while (first && first[count]) count++;
  while (second && second[more]) more++;
  const char **both = calloc(count + more + 1, sizeof *both);
  make_lasting((char *)both);
  for (size_t i = 0; i < count + more; i++) both[i] = i < count ? first[i] : second[i - count];
  return both;
}

void write_file(const char *path, const char *text) {
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
    mkdir(format("%.*s", (int)(slash - path), path), 0777);
  FILE *file = fopen(path, "wb");
  require(file && fputs(text, file) >= 0 && fclose(file) == 0, path);
}

const char *make_temporary_folder(void) {
  const char *parent = getenv("TMPDIR");
  const char *folder = mkdtemp(format("%s/kiln-test-XXXXXX", parent ? parent : "/tmp"));
  require(folder != nullptr, "no temporary folder");
  return folder;
}

static int remove_visited(const char *path, const struct stat *status, int kind, struct FTW *at) {
  (void)status, (void)kind, (void)at;
  return remove(path);
}

void remove_folder(const char *path) { nftw(path, remove_visited, 16, FTW_DEPTH | FTW_PHYS); }

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare_seconds(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *seconds, int count) {
  qsort(seconds, (size_t)count, sizeof *seconds, compare_seconds);
  return seconds[count / 2];
}

pid_t start_program(const char *const *arguments, int in, int out, int err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const int given[] = {in, out, err};
  for (int fd = 0; fd < LENGTH(given); fd++)
    if (given[fd] >= 0) posix_spawn_file_actions_adddup2(&actions, given[fd], fd);
  pid_t pid = 0;
  errno = posix_spawnp(&pid, arguments[0], &actions, nullptr, (char *const *)arguments, environ);
  require(!errno, arguments[0]);
  posix_spawn_file_actions_destroy(&actions);
  return pid;
}

int wait_for_program(pid_t pid, struct rusage *usage) {
  int status = 0;
  require(wait4(pid, &status, 0, usage) == pid, "wait4");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static const char *read_and_close(int fd) {
  const char *text = read_file(format("/proc/self/fd/%d", fd), nullptr);
  close(fd);
  return text;
}

outcome run_program(const char *const *arguments) {
  const int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
  const int status = wait_for_program(start_program(arguments, -1, out, err), nullptr);
  return (outcome){status, read_and_close(out), read_and_close(err)};
}
