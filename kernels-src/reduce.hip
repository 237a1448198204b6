// Adds x[0..n) to *total. Launch ceil(n / (BLOCK * ITEMS)) blocks of BLOCK threads.
#include "block_reduce.h"

#ifndef BLOCK
#define BLOCK 256
#endif
#ifndef ITEMS
#define ITEMS 4
#endif

extern "C" __global__ __launch_bounds__(BLOCK) void reduce(const float *x, float *total, int n) {
  float sum = 0.0f;
  for (int item = 0; item < ITEMS; item++) {
    const int i = (blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x;
    if (i < n) sum += x[i];
  }
  sum = block_reduce<BLOCK>(sum, Sum());
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
