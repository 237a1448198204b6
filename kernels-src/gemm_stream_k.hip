// C += A * B, by Stream-K (Osama et al., 2023): the steps along k of all tiles form one line, and
// each block takes an equal stretch of it. Launch as many blocks as the device runs at once.
#include "tile.h"

extern "C" __global__ __launch_bounds__(threads) void gemm_stream_k(const float *a, const float *b,
                                                                    float *c, int m, int n, int k) {
  const int columns = (n + TILE_N - 1) / TILE_N, steps = (k + DEPTH - 1) / DEPTH;
  const long long total = 1LL * ((m + TILE_M - 1) / TILE_M) * columns * steps;
  const long long end = total * (blockIdx.x + 1) / gridDim.x;

  for (long long at = total * blockIdx.x / gridDim.x; at < end;) {
    const int index = at / steps, first = at % steps;
    const int count = end - at < steps - first ? end - at : steps - first;
    Tile tile(index / columns, index % columns);
    tile.add(a, b, m, n, k, first * DEPTH, min((first + count) * DEPTH, k));
    tile.visit(m, n, [=](int row, int column, float sum) {
      if (count == steps)
        c[row * n + column] += sum;
      else
        atomicAdd(&c[row * n + column], sum);
    });
    at += count;
  }
}
