// A manifest for the kernel that the stand-in runtime models.
#pragma once

#include "support/launching.h"

#include "stand_in/stand_in.h"

// A=2 is fastest up to n=1000, and A=4 above. A MODE other than 1 is faster still, but not right.
// `more` gives the list for MODE, and any further keys.
static inline void write_model(const char *more) {
  setenv("STAND_IN_DEVICES", "gfx90a,gfx90a", 1);
  write_file("m.h", "#define STEP 1\n");
  write_file(
      "m.hip",
      "#include \"m.h\"\nstatic_assert(A != 7, \"no seven\");\n"
      "extern \"C\" __global__ void modelled(float *data, int n) { data[n] += STEP * A; }\n");
  write_file("m.yaml",
             format("targets: [gfx90a]\nkernels:\n  modelled:\n    source: m.hip\n"
                    "    args: [\"float data[n]\", int n = 100]\n    block: 64 + 1024 * (A == 6)\n"
                    "    grid: [OCCUPANCY * COMPUTE_UNITS, 1 + (MODE == 1) * (9 + 5 * (A - 2 - 2 * "
                    "(n > 1000)) * (A - 2 - 2 * (n > 1000))), MODE]\n"
                    "    require: [A != 5, MODE == 1 || A == 3]\n    tune:\n      A: [1, 2, 3, 4, "
                    "5, 6, 7]\n      MODE: %s\n",
                    more));
}
