// Files and paths. These use the *at calls, which the worker's hooks leave alone.
#pragma once

#include "base/buffer.h"

#include <limits.h>
#include <sys/stat.h>

enum { FILE_SIZE_LIMIT = 256 << 20, STREAM_SIZE_LIMIT = 64 << 20 };

// What stat says of a file's version. It spares re-reading the file; it never identifies content.
typedef struct file_stamp {
  uint64_t device, inode, size;
  int64_t modified_ns, changed_ns;
} file_stamp;

file_stamp stamp_from(const struct stat *status);
// All zeros if the file is not there.
file_stamp stamp_of(const char *path);
bool stamp_equal(const file_stamp *a, const file_stamp *b);
static inline bool stamp_same_file(const file_stamp *a, const file_stamp *b) {
  return a->inode == b->inode && a->device == b->device;
}
// Whether any later edit must change the stamp. Clocks tick as slowly as once in two seconds, so a
// file that changed a moment ago can change again unseen.
bool stamp_is_settled(const file_stamp *stamp);

bool file_status(const char *path, struct stat *status);
// Of the file system that a path lies on. 0 if it is short of inodes, or there is no such path.
uint64_t file_system_room(const char *path);
bool file_exists(const char *path);
// Appends the file to `out`. A file of more than `limit` bytes is an error.
bool file_read(const char *path, size_t limit, buffer *out, kiln_error **error);
// Sets `stamp` too, if it will show any edit made since the read began.
bool file_read_stamped(const char *path, size_t limit, buffer *out, file_stamp *stamp,
                       kiln_error **error);
// For the system's small files.
const char *file_text_or_empty(arena *memory, const char *path);
bool file_write(const char *path, bytes content, kiln_error **error);
// Opens or creates a file for reading and writing, through no link. Returns -1 if it cannot.
int file_open_private(const char *path);
// An application may have closed its standard descriptors, and may write to them all the same.
int descriptor_above(int fd, int highest_to_avoid);
// flock, with a limit on the wait. Closing the descriptor unlocks.
bool file_lock(int fd, int kind, int wait_ms);
// Appends the names in a folder, sorted, a line each.
bool folder_list(const char *path, buffer *out);
// Makes the folder and its parents, private to the user.
bool folder_create(const char *path, kiln_error **error);
// Removes a folder with all that is in it. Links are not followed.
void folder_remove(const char *path);

// `path` itself if it is absolute or `folder` is "".
const char *path_join(arena *memory, const char *folder, const char *path);
const char *path_working_directory(arena *memory);
// Joins a relative path to the working directory.
const char *path_absolute(arena *memory, const char *path);
// What comes before the last name; "" for a bare name.
const char *path_folder(arena *memory, const char *path);
const char *path_name(const char *path);
// Whether a relative path's ".." parts lead out of the folder that it starts in.
bool path_escapes(const char *path);
