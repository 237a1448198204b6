// C = max(0, A * B + bias) + residual, where bias has one value for each column. Launch a block for
// each tile of C.
#include "tile.h"

extern "C" __global__ __launch_bounds__(threads) void gemm_fused(const float *a, const float *b,
                                                                 const float *bias,
                                                                 const float *residual, float *c,
                                                                 int m, int n, int k) {
  Tile tile(blockIdx.y, blockIdx.x);
  tile.add(a, b, m, n, k, 0, k);
  tile.visit(m, n, [=](int row, int column, float sum) {
    c[row * n + column] = fmaxf(0.0f, sum + bias[column]) + residual[row * n + column];
  });
}
