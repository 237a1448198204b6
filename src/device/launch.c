#include "device/function.h"

#include <inttypes.h>

#define EXTENTS_FORMAT "%" PRId64 " x %" PRId64 " x %" PRId64
// Signed, since a huge extent is most likely a negative one.
#define EXTENTS(each) (int64_t)(each)[0], (int64_t)(each)[1], (int64_t)(each)[2]

// Counts trailing zeros as 1.
static inline bool read_extents(const uint64_t *given, const char *what, uint64_t *out,
                                kiln_error **error) {
  out[0] = given[0];
  out[1] = given[1] ? given[1] : 1;
  out[2] = given[2] ? given[2] : 1;
  if (!given[0] || (!given[1] && given[2]))
    return FAIL(error, KILN_ERROR_INPUT, "%s has a size of zero: " EXTENTS_FORMAT, what,
                EXTENTS(given));
  return (out[0] | out[1] | out[2]) <= UINT32_MAX ||
         FAIL(error, KILN_ERROR_INPUT,
              "%s is " EXTENTS_FORMAT ", but each size must be above 0 and below 2^32", what,
              EXTENTS(out));
}

static inline bool check_block(const function *self, const uint64_t *block, kiln_error **error) {
  const uint32_t *most = self->device->max_block, *required = self->kernel->required_block;
  if (block[0] > most[0] || block[1] > most[1] || block[2] > most[2])
    return FAIL(error, KILN_ERROR_INPUT,
                "the block is " EXTENTS_FORMAT ", but the device allows at most " EXTENTS_FORMAT,
                EXTENTS(block), EXTENTS(most));
  if (block[0] * block[1] * block[2] > self->max_threads)
    return FAIL(error, KILN_ERROR_INPUT,
                "the block is " EXTENTS_FORMAT
                ", but its __launch_bounds__ and registers allow %u threads",
                EXTENTS(block), self->max_threads);
  if (required[0] &&
      (block[0] != required[0] || block[1] != required[1] || block[2] != required[2]))
    return FAIL(error, KILN_ERROR_INPUT,
                "the block is " EXTENTS_FORMAT ", but it requires " EXTENTS_FORMAT, EXTENTS(block),
                EXTENTS(required));
  return true;
}

static inline bool read_grid(const function *self, const kiln_launch_options *how,
                             const uint64_t *block, uint64_t *grid, kiln_error **error) {
  const bool by_items = extents_given(how->items);
  if (by_items && extents_given(how->blocks))
    return FAIL(error, KILN_ERROR_INPUT, "give items or blocks, not both");
  if (!read_extents(by_items ? how->items : how->blocks, "the grid", grid, error)) return false;
  for (int i = 0; i < DIMENSIONS; i++) {
    if (by_items && grid[i] > 1) grid[i] = (uint32_t)(grid[i] - 1) / (uint32_t)block[i] + 1;
    // Past this, some runtimes drop the high bits and run a part of the grid.
    if (grid[i] * block[i] > UINT32_MAX)
      return FAIL(error, KILN_ERROR_INPUT,
                  "%" PRIu64 " blocks of %" PRIu64
                  " threads in %c reach the limit of 2^32 work-items",
                  grid[i], block[i], "xyz"[i]);
    if (grid[i] > self->device->max_grid[i])
      return FAIL(error, KILN_ERROR_INPUT,
                  "the grid has %" PRIu64 " blocks in %c, but the device allows %u", grid[i],
                  "xyz"[i], self->device->max_grid[i]);
  }
  return true;
}

static inline bool check_shared(const function *self, size_t dynamic, kiln_error **error) {
  return dynamic <= self->max_dynamic_shared ||
         FAIL(error, KILN_ERROR_INPUT,
              "%u static and %td dynamic bytes of shared memory exceed the device's %zu",
              self->kernel->lds, (ptrdiff_t)dynamic, self->device->about.shared_bytes);
}

unsigned function_occupancy(const function *self, unsigned threads, size_t shared_bytes,
                            kiln_error **error) {
  const runtime *api = self->device->api;
  int blocks = 0;
  if (!threads || threads > self->max_threads)
    error_set(error, KILN_ERROR_INPUT, "a block has 1 to %u threads, not %u", self->max_threads,
              threads);
  else if (check_shared(self, shared_bytes, error) && gpu_check_current(self->device, error))
    runtime_check(api, api->occupancy(&blocks, self->handle, (int)threads, shared_bytes),
                  "find the occupancy", error);
  return (unsigned)blocks;
}

// Blocks that cannot all run at once would wait for each other forever.
[[gnu::noinline]] static bool check_cooperative(const function *self, const uint64_t *grid,
                                                const uint64_t *block, size_t shared_bytes,
                                                kiln_error **error) {
  if (!self->device->cooperative)
    return FAIL(error, KILN_ERROR_DEVICE,
                "the device or its runtime (before ROCm 5.5) has no cooperative launch");
  const uint64_t most =
      (uint64_t)self->device->about.compute_units *
      function_occupancy(self, (unsigned)(block[0] * block[1] * block[2]), shared_bytes, error);
  return (grid[0] * grid[1] <= most && grid[0] * grid[1] * grid[2] <= most) ||
         FAIL(error, KILN_ERROR_INPUT,
              "the cooperative grid is " EXTENTS_FORMAT ", but %" PRIu64 " blocks can run at once",
              EXTENTS(grid), most);
}

#define GEOMETRY(grid, block, shared)                                                              \
  (unsigned)(grid)[0], (unsigned)(grid)[1], (unsigned)(grid)[2], (unsigned)(block)[0],             \
      (unsigned)(block)[1], (unsigned)(block)[2], (unsigned)(shared)

bool function_launch(const function *self, const kiln_launch_options *how, void **values,
                     kiln_error **error) {
  const runtime *api = self->device->api;
  uint64_t block[DIMENSIONS], grid[DIMENSIONS];
  if (!read_extents(extents_given(how->block) ? how->block : self->usual.block, "the block", block,
                    error) ||
      !check_block(self, block, error) || !read_grid(self, how, block, grid, error) ||
      !check_shared(self, how->shared_bytes, error) ||
      (runtime_context(api) != self->device->context && !gpu_check_current(self->device, error)) ||
      (how->cooperative && !check_cooperative(self, grid, block, how->shared_bytes, error)))
    return false;
  // `values` is never NULL, even for no arguments: ROCm 5 would crash.
  const int status =
      how->cooperative
          ? api->launch_cooperative(self->handle, GEOMETRY(grid, block, how->shared_bytes),
                                    how->stream, values)
          : api->launch(self->handle, GEOMETRY(grid, block, how->shared_bytes), how->stream, values,
                        nullptr);
  return !status || runtime_check(api, status, "launch it", error);
}
