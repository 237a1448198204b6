// Reductions over a wave and a block, for waves of 32 or 64 lanes.
#pragma once

struct Sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Every lane gets the result.
template <class Op> __device__ float wave_reduce(float value, Op op) {
  for (int mask = warpSize / 2; mask > 0; mask /= 2) value = op(value, __shfl_xor(value, mask));
  return value;
}

// Every thread gets the result. Threads is the block's size, a multiple of the wave's.
template <int Threads, class Op> __device__ float block_reduce(float value, Op op) {
  __shared__ float of_wave[Threads / 32];
  value = wave_reduce(value, op);
  if (threadIdx.x % warpSize == 0) of_wave[threadIdx.x / warpSize] = value;
  __syncthreads();
  value = of_wave[0];
  for (int wave = 1; wave < Threads / warpSize; wave++) value = op(value, of_wave[wave]);
  __syncthreads();
  return value;
}
