// The worker exports these in place of the C library's, so the compiler's calls come here. Builds
// of LLVM differ in which names they call. One that used yet others could not find its source,
// which exists only as an alias: it would fail rather than go unwatched.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "worker/file_view.h"
#include "worker/watch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define HOOK [[gnu::visibility("default")]]
#define SAME_AS(name) [[gnu::visibility("default"), gnu::alias(#name)]]

static_assert(sizeof(struct stat) == sizeof(struct stat64), "kiln needs a 64-bit system");

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
HOOK int __open_2(const char *path, int flags);
HOOK int __xstat(int version, const char *path, struct stat *status);
HOOK int __lxstat(int version, const char *path, struct stat *status);

HOOK int open(const char *path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return file_view_open(path, flags, mode);
}

int __open_2(const char *path, int flags) { return file_view_open(path, flags, 0); }

HOOK int stat(const char *path, struct stat *status) { return file_view_stat(path, status, 0); }

HOOK int lstat(const char *path, struct stat *status) {
  return file_view_stat(path, status, AT_SYMLINK_NOFOLLOW);
}

HOOK int stat64(const char *path, struct stat64 *status) {
  return stat(path, (struct stat *)status);
}

HOOK int lstat64(const char *path, struct stat64 *status) {
  return lstat(path, (struct stat *)status);
}

int __xstat(int version, const char *path, struct stat *status) {
  (void)version;
  return stat(path, status);
}

int __lxstat(int version, const char *path, struct stat *status) {
  (void)version;
  return lstat(path, status);
}

SAME_AS(open) int open64(const char *path, int flags, ...);
SAME_AS(__open_2) int __open64_2(const char *path, int flags);
SAME_AS(__xstat) int __xstat64(int version, const char *path, struct stat *status);
SAME_AS(__lxstat) int __lxstat64(int version, const char *path, struct stat *status);

// NVRTC reads its headers through this.
HOOK FILE *fopen(const char *path, const char *mode) {
  const int access_mode = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  const int creation = *mode == 'r' ? 0 : O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC);
  const int fd = file_view_open(path, access_mode | creation, 0666);
  FILE *file = fd < 0 ? nullptr : fdopen(fd, mode);
  if (fd >= 0 && !file) close(fd);
  return file;
}

SAME_AS(fopen) FILE *fopen64(const char *path, const char *mode);

HOOK int access(const char *path, int mode) { return file_view_access(path, mode); }

HOOK DIR *opendir(const char *path) {
  const int fd = file_view_open_folder(path);
  DIR *folder = fd < 0 ? nullptr : fdopendir(fd);
  if (fd >= 0 && !folder) close(fd);
  return folder;
}

// clang calls this only to expand __DATE__, __TIME__ and __TIMESTAMP__.
HOOK struct tm *localtime(const time_t *when) {
  static struct tm parts;
  watch_clock_read();
  return localtime_r(when, &parts);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
