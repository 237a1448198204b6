// Uses much of the built-in header, so that a prelude that changed anything would show.
__constant__ float weights[4] = {0.1f, 0.2f, 0.3f, 0.4f};
__device__ int counter;

__device__ __noinline__ float curve(float x) { return sinf(x) * powf(x, 1.5f) + erff(x); }

extern "C" __global__ void mix(float4 *points, const __half *scale, double *total, int n) {
  __shared__ float partial[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 point = points[i % n] * make_float4(weights[i % 4], 1, 2, 3);
  partial[threadIdx.x % 64] = curve(point.x) + __half2float(*scale) + __shfl_down(point.y, 1);
  __syncthreads();
  if (__any(point.z > 0)) atomicAdd(&counter, __popcll(__ballot(i & 1)));
  atomicAdd(total, sqrt((double)partial[(threadIdx.x + 1) % 64]) + min(i, n) + curve(point.w));
}

extern "C" __global__ void report(long long value) { printf("value %lld\n", value); }
