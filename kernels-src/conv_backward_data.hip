// The gradient of a grouped convolution's input, in NCHW, for square images padded by FILTER / 2.
// `channels` and `filters` are those of one group. A thread makes one pixel of CHANNELS channels.
extern "C" __global__ __launch_bounds__(BLOCK) void conv_backward_data(const float *dy,
                                                                       const float *weights,
                                                                       float *dx, int batch,
                                                                       int groups, int channels,
                                                                       int filters, int side) {
  const int pixel = blockIdx.x * BLOCK + threadIdx.x, first = blockIdx.y * CHANNELS;
  const int image = blockIdx.z, group = image % groups, out_side = (side - 1) / STRIDE + 1;
  if (pixel >= side * side || image >= batch * groups) return;
  float sum[CHANNELS] = {};

  for (int r = 0; r < FILTER; r++)
    for (int s = 0; s < FILTER; s++) {
      const int y = pixel / side + FILTER / 2 - r, x = pixel % side + FILTER / 2 - s,
                tap = r * FILTER + s;
      if (y < 0 || x < 0 || y % STRIDE || x % STRIDE || y / STRIDE >= out_side ||
          x / STRIDE >= out_side)
        continue;
      constexpr int unroll = UNROLL;
#pragma unroll unroll
      for (int filter = 0; filter < filters; filter++) {
        const float gradient =
            dy[((image * filters + filter) * out_side + y / STRIDE) * out_side + x / STRIDE];
        const float *weight =
            weights + (group * filters + filter) * channels * FILTER * FILTER + tap;
#pragma unroll
        for (int i = 0; i < CHANNELS; i++)
          sum[i] += gradient * weight[min(first + i, channels - 1) * FILTER * FILTER];
      }
    }

#pragma unroll
  for (int i = 0; i < CHANNELS; i++)
    if (first + i < channels) dx[(image * channels + first + i) * side * side + pixel] = sum[i];
}
