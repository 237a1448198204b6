#include "resolve/shards.h"

dealer dealer_new(arena *memory, size_t shards) {
  return (dealer){shards, arena_alloc(memory, shards * sizeof(size_t))};
}

void dealer_start(dealer *self) { self->in_batch = 0; }

static int64_t checksum_of_macros(const manifest_kernel *kernel, strings params) {
  int64_t parts[2] = {};
  for (size_t i = 0; kernel->batch > 1 && i < params.count; i++) {
    if (strings_have(kernel->template_params, kernel->defaults.items[i])) continue;
    parts[1] = checksum_of((bytes){params.items[i], strlen(params.items[i])});
    parts[0] = checksum_of((bytes){(const char *)parts, sizeof parts});
  }
  return parts[0];
}

size_t dealer_next(dealer *self, const manifest_kernel *kernel, strings params) {
  const int64_t macros = checksum_of_macros(kernel, params);
  if (self->in_batch == kernel->batch || macros != self->macros) self->in_batch = 0;
  self->macros = macros;
  while (!self->in_batch && self->loads[self->turn] > self->level) {
    self->turn = (self->turn + 1) % self->count;
    self->level += !self->turn;
  }
  self->in_batch++;
  self->loads[self->turn]++;
  return self->turn;
}
