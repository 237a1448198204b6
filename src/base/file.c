#include "base/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000, SETTLE_SECONDS = 2, READ_STEP = 1 << 16, OPEN_FOLDERS = 16 };
enum { SMALL_FILE = 1 << 20 };

static int64_t nanoseconds(struct timespec time) {
  // Unsigned, because a file can be dated past the year 2262.
  return (int64_t)((uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec);
}

file_stamp stamp_from(const struct stat *status) {
  return (file_stamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                      nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
}

file_stamp stamp_of(const char *path) {
  struct stat status;
  return file_status(path, &status) ? stamp_from(&status) : (file_stamp){};
}

bool stamp_equal(const file_stamp *a, const file_stamp *b) { return memcmp(a, b, sizeof *a) == 0; }

bool stamp_is_settled(const file_stamp *stamp) {
  return stamp->changed_ns / NS_PER_SECOND + SETTLE_SECONDS < time(nullptr);
}

bool file_status(const char *path, struct stat *status) {
  return fstatat(AT_FDCWD, path, status, 0) == 0;
}

uint64_t file_system_room(const char *path) {
  enum { FEW_INODES = 100 };
  struct statvfs disk;
  if (statvfs(path, &disk) != 0 || (disk.f_files && disk.f_favail < FEW_INODES)) return 0;
  return disk.f_blocks ? disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

bool file_exists(const char *path) {
  struct stat status;
  return file_status(path, &status);
}

// Returns 0 or an errno value. What has no size, such as a pipe, has to be read to be refused.
static int read_to_end(int fd, size_t *limit, buffer *out, file_stamp *stamp) {
  struct stat status;
  if (fstat(fd, &status) != 0) return errno;
  const file_stamp found = stamp_from(&status);
  if (status.st_size && S_ISREG(status.st_mode) && stamp_is_settled(&found)) *stamp = found;
  if (!status.st_size && *limit > STREAM_SIZE_LIMIT) *limit = STREAM_SIZE_LIMIT;
  if ((size_t)status.st_size > *limit) return EFBIG;
  const size_t start = out->size;
  for (size_t step = status.st_size ? (size_t)status.st_size + 1 : READ_STEP;;) {
    char *room = buffer_extend(out, step);
    if (!room) return ENOMEM;
    const ssize_t got = TEMP_FAILURE_RETRY(read(fd, room, step));
    const size_t kept = got > 0 ? (size_t)got : 0;
    out->size -= step - kept;
    room[kept] = '\0';
    if (got <= 0) return got ? errno : 0;
    if (out->size - start > *limit) return EFBIG;
    step = kept < step ? step - kept : READ_STEP;
  }
}

bool file_read(const char *path, size_t limit, buffer *out, kiln_error **error) {
  return file_read_stamped(path, limit, out, &(file_stamp){}, error);
}

const char *file_text_or_empty(arena *memory, const char *path) {
  buffer text = {};
  kiln_error *error = nullptr;
  file_read(path, SMALL_FILE, &text, &error);
  kiln_error_clear(&error);
  return buffer_finish(&text, memory).data;
}

bool file_read_stamped(const char *path, size_t limit, buffer *out, file_stamp *stamp,
                       kiln_error **error) {
  const int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  const int cause = fd < 0 ? errno : read_to_end(fd, &limit, out, stamp);
  if (fd >= 0) close(fd);
  if (cause == ENOMEM) return FAIL_NO_MEMORY(error);
  if (cause == EFBIG)
    return FAIL(error, KILN_ERROR_INPUT, "%s is larger than the limit of %zu MiB", path,
                limit >> 20);
  return !cause || FAIL(error, KILN_ERROR_INPUT, "cannot read %s: %s", path, strerror(cause));
}

bool file_write(const char *path, bytes content, kiln_error **error) {
  const int fd = openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  bool written = fd >= 0;
  for (size_t done = 0; written && done < content.size;) {
    const ssize_t put = TEMP_FAILURE_RETRY(write(fd, content.data + done, content.size - done));
    written = put > 0;
    done += (size_t)put;
  }
  if (fd >= 0 && close(fd) != 0) written = false;
  return written || FAIL(error, KILN_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

int file_open_private(const char *path) {
  const int fd = descriptor_above(
      openat(AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600), STDERR_FILENO);
  struct stat status;
  if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1))
    return fd;
  close(fd);
  return -1;
}

int descriptor_above(int fd, int highest_to_avoid) {
  if (fd < 0 || fd > highest_to_avoid) return fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, highest_to_avoid + 1);
  close(fd);
  return moved;
}

bool file_lock(int fd, int kind, int wait_ms) {
  for (; flock(fd, kind | LOCK_NB) != 0; wait_ms--) {
    // Some network file systems have no such locks.
    if (errno != EWOULDBLOCK) return true;
    if (wait_ms <= 0) return false;
    usleep(1000);
  }
  return true;
}

bool folder_list(const char *path, buffer *out) {
  struct dirent **names = nullptr;
  const int count = scandirat(AT_FDCWD, path, &names, nullptr, versionsort);
  for (int i = 0; i < count; i++) {
    buffer_format(out, "%s\n", names[i]->d_name);
    free(names[i]);
  }
  free(names);
  return count >= 0 && !out->failed;
}

bool folder_create(const char *path, kiln_error **error) {
  if (mkdir(path, 0700) == 0 || errno == EEXIST) return true;
  int cause = errno;
  arena memory = {};
  const char *parent = path_folder(&memory, path);
  if (cause == ENOENT && *parent && folder_create(parent, error))
    cause = mkdir(path, 0700) == 0 || errno == EEXIST ? 0 : errno;
  arena_free(&memory);
  return !cause || FAIL(error, KILN_ERROR_SYSTEM, "cannot create %s: %s", path, strerror(cause));
}

static int remove_visited(const char *path, const struct stat *status, int kind, struct FTW *at) {
  (void)status, (void)kind, (void)at;
  remove(path);
  return 0;
}

void folder_remove(const char *path) {
  nftw(path, remove_visited, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *path_join(arena *memory, const char *folder, const char *path) {
  if (*path == '/' || !*folder) return arena_text(memory, path);
  char *joined = arena_alloc(memory, strlen(folder) + strlen(path) + 2);
  if (!joined) return "";
  stpcpy(stpcpy(stpcpy(joined, folder), *path_name(folder) ? "/" : ""), path);
  return joined;
}

const char *path_working_directory(arena *memory) {
  char here[PATH_MAX];
  // Without a working directory no relative path exists, and none does under this name either.
  return getcwd(here, sizeof here) ? arena_text(memory, here) : "/dev/null";
}

const char *path_absolute(arena *memory, const char *path) {
  return path_join(memory, *path == '/' ? "" : path_working_directory(memory), path);
}

const char *path_folder(arena *memory, const char *path) {
  const size_t size = (size_t)(path_name(path) - path);
  return arena_copy(memory, path, size > 1 ? size - 1 : size);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool path_escapes(const char *path) {
  for (int depth = 0; *path; path += strspn(path, "/")) {
    const size_t size = strcspn(path, "/");
    if (size == 2 && text_starts(path, ".."))
      depth--;
    else if (size > 1 || (size && *path != '.'))
      depth++;
    if (depth < 0) return true;
    path += size;
  }
  return false;
}
