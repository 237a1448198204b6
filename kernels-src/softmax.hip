// Softmax over each row of a row-major matrix. Launch a block of BLOCK threads for each row.
#include "block_reduce.h"

#ifndef BLOCK
#define BLOCK 256
#endif

extern "C" __global__ __launch_bounds__(BLOCK) void softmax(const float *in, float *out,
                                                            int columns) {
  in += (size_t)blockIdx.x * columns;
  out += (size_t)blockIdx.x * columns;

  // Subtracting the largest value keeps expf from overflowing.
  float largest = in[0];
  for (int i = threadIdx.x; i < columns; i += BLOCK) largest = fmaxf(largest, in[i]);
  largest = block_reduce<BLOCK>(largest, Max());

  float sum = 0.0f;
  for (int i = threadIdx.x; i < columns; i += BLOCK) sum += expf(in[i] - largest);
  sum = block_reduce<BLOCK>(sum, Sum());

  for (int i = threadIdx.x; i < columns; i += BLOCK) out[i] = expf(in[i] - largest) / sum;
}
