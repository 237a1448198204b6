#include "resolve/recent_files.h"

enum { LARGEST_KEPT = 256 << 10 };

static struct recent_file *slot_of(recent_files *self, const file_stamp *stamp) {
  return &self->slots[stamp->inode % COUNT_OF(self->slots)];
}

static bool recall(recent_files *self, const char *path, buffer *out, file_stamp *stamp) {
  const file_stamp now = stamp_of(path);
  const struct recent_file *slot = slot_of(self, &now);
  pthread_mutex_lock(&self->lock);
  const bool known = now.inode && stamp_equal(&slot->stamp, &now) && !slot->text.failed;
  if (known) buffer_add(out, slot->text.data, slot->text.size);
  pthread_mutex_unlock(&self->lock);
  if (known) *stamp = now;
  return known;
}

bool recent_files_read(recent_files *self, const char *path, buffer *out, file_stamp *stamp,
                       kiln_error **error) {
  if (self && recall(self, path, out, stamp)) return !out->failed || FAIL_NO_MEMORY(error);
  if (!file_read_stamped(path, FILE_SIZE_LIMIT, out, stamp, error)) return false;
  if (!self || !stamp->inode || out->size > LARGEST_KEPT) return true;
  struct recent_file *slot = slot_of(self, stamp);
  pthread_mutex_lock(&self->lock);
  buffer_free(&slot->text);
  buffer_add(&slot->text, out->data, out->size);
  slot->stamp = *stamp;
  pthread_mutex_unlock(&self->lock);
  return true;
}

void recent_files_free(recent_files *self) {
  for (size_t i = 0; i < COUNT_OF(self->slots); i++) buffer_free(&self->slots[i].text);
}
