#include "model/occupancy.h"

#include "base/text.h"

#include <sys/param.h>

typedef struct family {
  const char *const *prefixes;
  unsigned waves;          // the most on a SIMD
  unsigned vgprs, granule; // for each lane of a wave64; a wave32 has twice of both
  unsigned lds_kib;        // of four SIMDs
  unsigned sgprs;          // of a SIMD; 0 where they never limit
} family;

// The first that matches applies.
static const family families[] = {
    {KILN_LIST("gfx950"), 8, 512, 8, 160, 800},
    {KILN_LIST("gfx90a", "gfx94", "gfx9-4"), 8, 512, 8, 64, 800},
    {KILN_LIST("gfx8", "gfx9"), 10, 256, 4, 64, 800},
    {KILN_LIST("gfx6", "gfx7"), 10, 256, 4, 64, 512},
    {KILN_LIST("gfx101", "gfx10-1"), 20, 512, 4, 128, 0},
    {KILN_LIST("gfx1100", "gfx1101", "gfx1151", "gfx120", "gfx12-"), 16, 768, 12, 128, 0},
    {KILN_LIST("gfx10", "gfx11"), 16, 512, 8, 128, 0}};

static void limit(kiln_occupancy *so_far, unsigned waves, const char *by) {
  if (waves >= so_far->waves) return;
  so_far->waves = waves;
  so_far->limited_by = by;
}

static unsigned waves_by_lds(const family *chip, const kiln_metadata *kernel,
                             unsigned block_threads, unsigned simds) {
  const uint32_t *required = kernel->required_block;
  const unsigned threads = block_threads ? block_threads
                           : required[0] ? required[0] * required[1] * required[2]
                                         : kernel->max_block;
  const unsigned blocks = (chip->lds_kib << 10) / 4 * simds / kernel->lds;
  return howmany(blocks * howmany(threads, kernel->wave_size), simds);
}

kiln_occupancy occupancy_of(const target *gpu, const kiln_metadata *kernel, unsigned block_threads,
                            bool cu_mode) {
  const family *chip = families;
  while (chip < families + COUNT_OF(families) && !text_starts_any(gpu->processor, chip->prefixes))
    chip++;
  if (chip == families + COUNT_OF(families) || (kernel->wave_size != 32 && kernel->wave_size != 64))
    return (kiln_occupancy){.limited_by = ""};
  kiln_occupancy result = {chip->waves, chip->waves, ""};
  const unsigned scale = 64 / kernel->wave_size;
  limit(&result, chip->vgprs * scale / roundup(MAX(kernel->vgprs, 1), chip->granule * scale),
        "VGPRs");
  if (chip->sgprs && kernel->sgprs) limit(&result, chip->sgprs / kernel->sgprs, "SGPRs");
  if (kernel->lds)
    limit(&result,
          waves_by_lds(chip, kernel, block_threads, cu_mode && target_is_rdna(gpu) ? 2 : 4), "LDS");
  return result;
}
