#include "api/kernels.h"

#include "device/module.h"

enum { DEFAULT_LIMIT = 1024 };

typedef struct module {
  module_key key;
  void *handle;
  size_t kernels;
  UT_hash_handle hh;
  max_align_t code[]; // the runtime keeps pointing at it
} module;

void kernel_table_init(kernel_table *table, size_t limit) {
  *table = (kernel_table){.loading = PTHREAD_MUTEX_INITIALIZER,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .limit = limit ? limit : DEFAULT_LIMIT};
}

static module *take_module(kernel_table *table, const kiln_kernel *kernel, kiln_error **error) {
  module *found = nullptr;
  HASH_FIND(hh, table->modules, &kernel->key.module, sizeof found->key, found);
  if (!found) {
    if ((found = calloc(1, sizeof *found + kernel->code->size))) {
      found->key = kernel->key.module;
      memcpy(found->code, kernel->code->data, kernel->code->size);
      found->handle = module_load(found->key.device, found->code, error);
    }
    if (found && found->handle) HASH_ADD(hh, table->modules, key, sizeof found->key, found);
    if (!found || !HASH_WAS_ADDED(found)) {
      error_set_no_memory(error);
      if (found && found->handle) module_unload(found->key.device, found->handle);
      free(found);
      return nullptr;
    }
    table->module_count++;
  }
  found->kernels++;
  return found;
}

static void unload(kernel_table *table, kiln_kernel *kernel) {
  module *shared = kernel->module;
  kernel_free(kernel);
  if (!shared || --shared->kernels || !table->modules) return;
  module_unload(shared->key.device, shared->handle);
  HASH_DEL(table->modules, shared);
  table->module_count--;
  free(shared);
}

static kiln_kernel *hold(kernel_table *table, kiln_kernel *kernel) {
  if (kernel && !kernel->holders++) {
    DL_DELETE(table->released, kernel);
    table->released_count--;
  }
  return kernel;
}

void kernel_table_release(kernel_table *table, kiln_kernel *kernel) {
  pthread_mutex_lock(&table->lock);
  if (kernel->holders == 1) {
    DL_APPEND(table->released, kernel);
    table->released_count++;
  }
  if (kernel->holders) kernel->holders--;
  pthread_mutex_unlock(&table->lock);
}

static kiln_kernel *find_request(kernel_table *table, bytes request) {
  kiln_kernel *found = nullptr;
  HASH_FIND_BYHASHVALUE(by_request, table->by_request, request.data, request.size,
                        (unsigned)checksum_of(request), found);
  return found;
}

kiln_kernel *kernel_table_find_request(kernel_table *table, bytes request) {
  pthread_mutex_lock(&table->lock);
  kiln_kernel *found = hold(table, find_request(table, request));
  pthread_mutex_unlock(&table->lock);
  return found;
}

static void forget_request(kernel_table *table, kiln_kernel *kernel) {
  if (kernel->by_request.tbl && table->by_request)
    HASH_DELETE(by_request, table->by_request, kernel);
  free((char *)kernel->request.data);
  kernel->request = (bytes){};
  kernel->by_request.tbl = nullptr;
}

static void remember_request(kernel_table *table, kiln_kernel *kernel, bytes request) {
  char *copy = request.size && !find_request(table, request) ? malloc(request.size) : nullptr;
  if (!copy) return;
  forget_request(table, kernel);
  kernel->request = (bytes){memcpy(copy, request.data, request.size), request.size};
  HASH_ADD_KEYPTR_BYHASHVALUE(by_request, table->by_request, copy, request.size,
                              (unsigned)checksum_of(request), kernel);
}

// Takes it out of the table, and puts it on a list to be unloaded once the lock is free.
static void retire(kernel_table *table, kiln_kernel *kernel, kiln_kernel **retired) {
  hold(table, kernel);
  forget_request(table, kernel);
  HASH_DEL(table->by_key, kernel);
  LL_PREPEND(*retired, kernel);
}

static void unload_all(kernel_table *table, kiln_kernel *retired) {
  for (const gpu *awaited = nullptr; retired;) {
    kiln_kernel *kernel = retired;
    retired = kernel->next;
    if (kernel->function.device != awaited)
      module_await_launches(awaited = kernel->function.device);
    unload(table, kernel);
  }
}

// Unloading waits for the device, so a quarter goes at a time.
static void make_room(kernel_table *table) {
  kiln_kernel *retired = nullptr;
  pthread_mutex_lock(&table->lock);
  if (table->released_count > table->limit)
    while (table->by_key && table->released &&
           table->released_count > table->limit - table->limit / 4)
      retire(table, table->released, &retired);
  pthread_mutex_unlock(&table->lock);
  unload_all(table, retired);
}

// Adds `wanted` if it is bound and its like is not there.
static kiln_kernel *find_or_add(kernel_table *table, kiln_kernel *wanted, bytes request) {
  kiln_kernel *found = nullptr;
  pthread_mutex_lock(&table->lock);
  HASH_FIND(hh, table->by_key, &wanted->key, sizeof wanted->key, found);
  hold(table, found);
  if (!found && wanted->holders) HASH_ADD(hh, table->by_key, key, sizeof wanted->key, wanted);
  if (!found && HASH_WAS_ADDED(wanted)) found = wanted;
  if (found) remember_request(table, found, request);
  pthread_mutex_unlock(&table->lock);
  return found;
}

kiln_kernel *kernel_table_load(kernel_table *table, kiln_kernel *wanted, bytes request,
                               kiln_error **error) {
  kiln_kernel *found = find_or_add(table, wanted, request);
  if (found) {
    kernel_free(wanted);
    return found;
  }
  pthread_mutex_lock(&table->loading);
  make_room(table);
  wanted->module = take_module(table, wanted, error);
  wanted->holders = 1;
  if (wanted->module && kernel_bind(wanted, wanted->module->handle, error))
    found = find_or_add(table, wanted, request);
  if (!found) error_set_no_memory(error);
  if (found != wanted) unload(table, wanted);
  pthread_mutex_unlock(&table->loading);
  return found;
}

void kernel_table_free(kernel_table *table) {
  kiln_kernel *retired = nullptr;
  while (table->by_key) retire(table, table->by_key, &retired);
  unload_all(table, retired);
}
