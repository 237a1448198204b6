// y = a * x + y. Launch ceil(n / BLOCK) blocks of BLOCK threads.
#ifndef BLOCK
#define BLOCK 256
#endif

extern "C" __global__ __launch_bounds__(BLOCK) void saxpy(float a, const float *x, float *y,
                                                          int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
