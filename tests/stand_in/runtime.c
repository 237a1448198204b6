#include "code_object.h"
#include "stand_in.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

// These stand for HIP's own declarations, which are not to be had without ROCm.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

enum {
  SUCCESS,
  INVALID_VALUE,
  OUT_OF_MEMORY,
  NO_DEVICE = 100,
  NO_BINARY = 209,
  NOT_FOUND = 500,
  FAULT = 700
};
enum { CAPTURE_RELAXED = 2 };
enum {
  DEVICE_LIMIT = 8,
  NAME_SIZE = 256,
  FUNCTION_LIMIT = 4,
  TARGET_AT = 396,
  LATER_TARGET_AT = 1160,
  PROPERTIES_SIZE = 792,
  MEMORY_SIZE = 1 << 30
};

typedef struct function {
  struct module *owner;
  char symbol[NAME_SIZE];
  kernel_layout layout;
} function;

typedef struct module {
  const void *image; // as the real runtime does, it keeps the caller's pointer
  size_t size;
  int device;
  atomic_long launched_at;
  LIST_ENTRY(module) link;
  function functions[FUNCTION_LIMIT];
  char variables[256];
  char copy[];
} module;

static char targets[DEVICE_LIMIT][NAME_SIZE];
// As in a real runtime, a module that is still loaded at exit is not the caller's leak.
static LIST_HEAD(, module) all_loaded;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int device_count;
static bool started;
static atomic_long launches, modules, allocations, synchronized_at[DEVICE_LIMIT];
static atomic_long milliseconds_run;
static atomic_int fault;
static thread_local int current, capture_mode;
static thread_local stand_in_launch last;

static void insist(bool holds, const char *rule) {
  if (holds) return;
  fprintf(stderr, "stand-in runtime: %s\n", rule);
  abort();
}

const stand_in_launch *stand_in_last_launch(void) { return &last; }
long stand_in_launches(void) { return launches; }
long stand_in_modules(void) { return modules; }
long stand_in_allocations(void) { return allocations; }

static void tear_down(void) { device_count = 0; }

int hipInit(unsigned flags) {
  insist(atexit(tear_down) == 0, "no exit handler");
  started = true;
  const char *rest = getenv("STAND_IN_DEVICES");
  for (device_count = 0; !flags && rest && *rest && device_count < DEVICE_LIMIT;
       rest += *rest == ',') {
    const int size = (int)strcspn(rest, ",");
    snprintf(targets[device_count++], NAME_SIZE, "%.*s", size, rest);
    rest += size;
  }
  // As ROCm 5.2 can, it claims success even with no device.
  return SUCCESS;
}

int hipGetDeviceCount(int *count) { return (*count = device_count) ? SUCCESS : NO_DEVICE; }

int hipGetDevice(int *device) {
  if (!started) hipInit(0);
  insist(device_count > 0, "it is called after its exit handler has run");
  *device = current;
  return SUCCESS;
}

int hipSetDevice(int device) {
  if (device < 0 || device >= device_count) return INVALID_VALUE;
  current = device;
  return SUCCESS;
}

int hipDeviceGetName(char *name, int room, int device) {
  return snprintf(name, (size_t)room, "Stand-in %d", device) < 0;
}

int hipGetDeviceProperties(char *properties, int device) {
  memset(properties, 0x55, PROPERTIES_SIZE);
  memcpy(properties + TARGET_AT, targets[device], NAME_SIZE);
  return SUCCESS;
}

// The layout from ROCm 6 on, which HIPRTC reads.
int hipGetDevicePropertiesR0600(char *properties, int device) {
  memcpy(properties + LATER_TARGET_AT, targets[device], NAME_SIZE);
  return SUCCESS;
}

int hipDeviceGetAttribute(int *value, int attribute, int device) {
  static const int values[] = {[10] = 1,
                               [26] = 1024,
                               1024,
                               1024,
                               INT32_MAX,
                               65536,
                               65536,
                               [56] = 1024,
                               [63] = STAND_IN_UNITS,
                               [74] = STAND_IN_SHARED,
                               [87] = 64};
  insist(device < device_count && attribute <= 87 && values[attribute],
         "an attribute that kiln should not need");
  *value = values[attribute];
  return SUCCESS;
}

const char *hipGetErrorString(int status) {
  return status == OUT_OF_MEMORY ? "out of memory" : "stand-in error";
}

int hipThreadExchangeStreamCaptureMode(int *mode) {
  const int before = capture_mode;
  capture_mode = *mode;
  *mode = before;
  return SUCCESS;
}

int hipDeviceSynchronize(void) {
  insist(false, "synchronizing would end any stream capture");
  return SUCCESS;
}

static bool runs_here(const void *image) {
  char built[NAME_SIZE], *rest = nullptr;
  code_object_target(image, built, sizeof built);
  for (const char *part = strtok_r(built, ":", &rest); part; part = strtok_r(nullptr, ":", &rest))
    if (!strstr(targets[current], part)) return false;
  return true;
}

int hipModuleLoadData(module **loaded, const void *image) {
  const size_t size = code_object_size(image);
  insist(size > 0, "not a code object");
  if (!runs_here(image)) return NO_BINARY;
  if (!(*loaded = calloc(1, sizeof **loaded + size))) return OUT_OF_MEMORY;
  **loaded = (module){.image = image, .size = size, .device = current};
  memcpy((*loaded)->copy, image, size);
  pthread_mutex_lock(&lock);
  LIST_INSERT_HEAD(&all_loaded, *loaded, link);
  pthread_mutex_unlock(&lock);
  modules++;
  return SUCCESS;
}

static void check_module(const module *loaded) {
  insist(loaded->device == current, "a module is used while another device is current");
  insist(memcmp(loaded->image, loaded->copy, loaded->size) == 0,
         "a module's bytes changed while it was loaded");
}

int hipModuleUnload(module *loaded) {
  check_module(loaded);
  insist(loaded->launched_at <= synchronized_at[current],
         "a module is unloaded while its kernel may run");
  pthread_mutex_lock(&lock);
  LIST_REMOVE(loaded, link);
  pthread_mutex_unlock(&lock);
  free(loaded);
  modules--;
  return SUCCESS;
}

int hipModuleGetFunction(function **found, module *loaded, const char *symbol) {
  check_module(loaded);
  function *slot = loaded->functions;
  while (slot->owner && strcmp(slot->symbol, symbol) != 0)
    insist(++slot < loaded->functions + FUNCTION_LIMIT, "too many functions");
  *found = slot;
  if (slot->owner) return SUCCESS;
  if (!code_object_kernel(loaded->image, symbol, &slot->layout)) return NOT_FOUND;
  slot->owner = loaded;
  snprintf(slot->symbol, sizeof slot->symbol, "%s", symbol);
  return SUCCESS;
}

int hipModuleGetGlobal(void **address, size_t *size, module *loaded, const char *symbol) {
  check_module(loaded);
  *address = loaded->variables;
  return (*size = code_object_variable(loaded->image, symbol)) ? SUCCESS : NOT_FOUND;
}

int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, function *kernel, int threads,
                                                       size_t shared) {
  check_module(kernel->owner);
  insist(threads > 0 && shared <= STAND_IN_SHARED, "occupancy is asked for an impossible block");
  *blocks = STAND_IN_OCCUPANCY;
  return SUCCESS;
}

static void run_model(void **values) {
  float *data = *(float **)values[0];
  for (int i = 0; i < *(int *)values[1] + (last.grid[2] == STAND_IN_OVERRUNS); i++)
    data[i] += last.grid[2] == STAND_IN_WRONG ? 2 : 1;
  milliseconds_run += last.grid[1] - 1;
  if (last.grid[2] == STAND_IN_FAULTS) fault = FAULT;
  insist(last.grid[2] != STAND_IN_ABORTS, "a memory fault");
  while (last.grid[2] == STAND_IN_HANGS) pause();
}

int hipModuleLaunchKernel(function *kernel, unsigned x, unsigned y, unsigned z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared, void *stream,
                          void **values, void **extra) {
  const kernel_layout *layout = &kernel->layout;
  check_module(kernel->owner);
  last = (stand_in_launch){"", current, {x, y, z}, {block_x, block_y, block_z}, shared, stream};
  insist(values && !extra, "a launch has no kernelParams");
  for (int i = 0; i < 3; i++)
    insist(last.grid[i] && last.block[i] && (uint64_t)last.grid[i] * last.block[i] <= UINT32_MAX,
           "a launch has no work-items, or 2^32");
  insist((uint64_t)block_x * block_y * block_z <= layout->max_block,
         "a block is over the kernel's bound");
  insist(layout->lds + shared <= STAND_IN_SHARED, "a launch has too much shared memory");
  memcpy(last.symbol, kernel->symbol, sizeof last.symbol);
  for (size_t i = 0; i < layout->count; i++)
    memcpy(last.arguments + layout->offsets[i], values[i], layout->sizes[i]);
  kernel->owner->launched_at = ++launches;
  milliseconds_run++;
  if (strcmp(kernel->symbol, "modelled") == 0) run_model(values);
  return SUCCESS;
}

int hipModuleLaunchCooperativeKernel(function *kernel, unsigned x, unsigned y, unsigned z,
                                     unsigned block_x, unsigned block_y, unsigned block_z,
                                     unsigned shared, void *stream, void **values) {
  insist((uint64_t)x * y * z <= (uint64_t)STAND_IN_UNITS * STAND_IN_OCCUPANCY,
         "a cooperative grid would hang");
  hipModuleLaunchKernel(kernel, x, y, z, block_x, block_y, block_z, shared, stream, values,
                        nullptr);
  last.cooperative = 1;
  return SUCCESS;
}

int hipMalloc(void **address, size_t size) {
  if (size > MEMORY_SIZE || !(*address = malloc(size))) return OUT_OF_MEMORY;
  allocations++;
  return SUCCESS;
}

int hipFree(void *address) {
  // In another mode it would end a capture, so kiln must not count on it.
  if (capture_mode == CAPTURE_RELAXED) synchronized_at[current] = launches;
  free(address);
  allocations--;
  return SUCCESS;
}

int hipMemcpy(void *to, const void *from, size_t size, int direction) {
  insist(direction == 4, "a copy has a fixed direction");
  if (!fault) memcpy(to, from, size);
  return fault;
}

// On its clock, a launch that is not modelled takes a millisecond.
int hipEventCreateWithFlags(void **event, unsigned flags) {
  return flags ? INVALID_VALUE : hipMalloc(event, sizeof(long));
}
int hipEventDestroy(void *event) { return hipFree(event); }
int hipEventSynchronize(const long *event) { return event ? fault : INVALID_VALUE; }

int hipEventRecord(long *event, void *stream) {
  *event = milliseconds_run;
  return stream ? INVALID_VALUE : SUCCESS;
}

int hipEventElapsedTime(float *milliseconds, const long *start, const long *end) {
  *milliseconds = (float)(*end - *start);
  return SUCCESS;
}
