// C = A * B for row-major A (m x k), B (k x n) and C (m x n). Launch a block of 16 x 16 threads for
// each Tile x Tile piece of C; a thread keeps (Tile / 16)^2 sums in registers.
#ifndef DEPTH
#define DEPTH 8
#endif

constexpr int side = 16;

template <class T, int Tile>
__global__ __launch_bounds__(side *side) void gemm(const T *a, const T *b, T *c, int m, int n,
                                                   int k) {
  constexpr int each = Tile / side;
  __shared__ T a_tile[DEPTH][Tile];
  __shared__ T b_tile[DEPTH][Tile];
  const int first_row = blockIdx.y * Tile;
  const int first_column = blockIdx.x * Tile;
  T sum[each][each] = {};

  for (int first = 0; first < k; first += DEPTH) {
    for (int i = threadIdx.y * side + threadIdx.x; i < DEPTH * Tile; i += side * side) {
      const int row = first_row + i / DEPTH, a_depth = first + i % DEPTH;
      a_tile[i % DEPTH][i / DEPTH] = row < m && a_depth < k ? a[row * k + a_depth] : T(0);
      const int column = first_column + i % Tile, b_depth = first + i / Tile;
      b_tile[i / Tile][i % Tile] = column < n && b_depth < k ? b[b_depth * n + column] : T(0);
    }
    __syncthreads();
    for (int depth = 0; depth < DEPTH; depth++)
      for (int y = 0; y < each; y++)
        for (int x = 0; x < each; x++)
          sum[y][x] +=
              a_tile[depth][y * side + threadIdx.y] * b_tile[depth][x * side + threadIdx.x];
    __syncthreads();
  }

  for (int y = 0; y < each; y++)
    for (int x = 0; x < each; x++) {
      const int row = first_row + y * side + threadIdx.y;
      const int column = first_column + x * side + threadIdx.x;
      if (row < m && column < n) c[row * n + column] = sum[y][x];
    }
}
