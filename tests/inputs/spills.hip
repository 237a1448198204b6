// Keeps COUNT values alive at once, within LIMIT registers.
extern "C" __global__ __attribute__((amdgpu_num_vgpr(LIMIT))) __launch_bounds__(64)
void crowded(float *data) {
  float kept[COUNT];
#pragma unroll
  for (int i = 0; i < COUNT; i++) kept[i] = ((volatile float *)data)[64 * i + threadIdx.x];
#pragma unroll
  for (int i = 0; i < COUNT; i++) ((volatile float *)data)[64 * i + threadIdx.x] = kept[COUNT - 1 - i];
}
