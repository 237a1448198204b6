// The sources read last, so that the next variant of one costs a stat rather than a read.
#pragma once

#include "base/file.h"

#include <pthread.h>

typedef struct recent_files {
  pthread_mutex_t lock;
  struct recent_file {
    file_stamp stamp;
    buffer text;
  } slots[64];
} recent_files;

// As file_read_stamped. `self` may be NULL.
bool recent_files_read(recent_files *self, const char *path, buffer *out, file_stamp *stamp,
                       kiln_error **error);
void recent_files_free(recent_files *self);
