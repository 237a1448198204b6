// A family of small instances: one element-wise kernel for each type, operation and width.
template <int Operation, class T> __device__ T apply(T x, T y) {
  switch (Operation) {
  case 0:
    return x + y;
  case 1:
    return x * y;
  case 2:
    return x > y ? x : y;
  default:
    return x * x - y;
  }
}

template <class T, int Operation, int Width>
__global__ __launch_bounds__(256) void elementwise(const T *x, const T *y, T *out, int n) {
  const int first = (blockIdx.x * 256 + threadIdx.x) * Width;
  if (first + Width > n) return;
#pragma unroll
  for (int i = first; i < first + Width; i++) out[i] = apply<Operation>(x[i], y[i]);
}
