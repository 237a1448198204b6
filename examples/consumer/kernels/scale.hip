#include <scaled.h>

extern "C" __global__ void scale(float *x) { x[threadIdx.x] = scaled(x[threadIdx.x]); }
