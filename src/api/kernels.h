// A handle's loaded kernels and their modules. Released ones stay, up to a limit, for the next
// request; the least recently released go first.
#pragma once

#include "api/kernel.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct kernel_table {
  pthread_mutex_t loading; // held around loads and unloads, so that lookups do not wait for those
  struct module *modules;
  atomic_size_t module_count;

  pthread_mutex_t lock;
  kiln_kernel *by_key, *by_request, *released;
  size_t released_count, limit;
} kernel_table;

void kernel_table_init(kernel_table *table, size_t limit);
void kernel_table_free(kernel_table *table);
// These two return a kernel with one more holder.
kiln_kernel *kernel_table_find_request(kernel_table *table, bytes request);
// Takes `wanted`, and loads it unless its like is there. `request`, if not empty, will find it.
kiln_kernel *kernel_table_load(kernel_table *table, kiln_kernel *wanted, bytes request,
                               kiln_error **error);
void kernel_table_release(kernel_table *table, kiln_kernel *kernel);
