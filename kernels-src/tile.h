// One block's TILE_M x TILE_N piece of A * B, for row-major A (m x k) and B (k x n). The block is
// one-dimensional, and each thread keeps EACH_M x EACH_N sums in registers.
#pragma once

constexpr int down = TILE_M / EACH_M, across = TILE_N / EACH_N, threads = down * across;

struct Tile {
  int first_row, first_column;
  float sum[EACH_M][EACH_N] = {};

  // Adds the products from `start` up to `end` along k.
  __device__ __forceinline__ void add(const float *a, const float *b, int m, int n, int k,
                                      int start, int end) {
    // The extra column spreads the stores over the banks.
    __shared__ float a_tile[DEPTH][TILE_M + 1], b_tile[DEPTH][TILE_N];
    for (int first = start; first < end; first += DEPTH) {
      for (int i = threadIdx.x; i < DEPTH * TILE_M; i += threads) {
        const int row = first_row + i / DEPTH, depth = first + i % DEPTH;
        a_tile[i % DEPTH][i / DEPTH] = row < m && depth < end ? a[row * k + depth] : 0;
      }
      for (int i = threadIdx.x; i < DEPTH * TILE_N; i += threads) {
        const int column = first_column + i % TILE_N, depth = first + i / TILE_N;
        b_tile[i / TILE_N][i % TILE_N] = column < n && depth < end ? b[depth * n + column] : 0;
      }
      __syncthreads();
      for (int depth = 0; depth < DEPTH; depth++)
#pragma unroll
        for (int y = 0; y < EACH_M; y++)
#pragma unroll
          for (int x = 0; x < EACH_N; x++)
            sum[y][x] += a_tile[depth][y * down + threadIdx.x / across] *
                         b_tile[depth][x * across + threadIdx.x % across];
      __syncthreads();
    }
  }

  // Calls use(row, column, sum) for those of this thread's that are inside C.
  template <class Use> __device__ __forceinline__ void visit(int m, int n, Use use) const {
#pragma unroll
    for (int y = 0; y < EACH_M; y++)
#pragma unroll
      for (int x = 0; x < EACH_N; x++) {
        const int row = first_row + y * down + threadIdx.x / across;
        const int column = first_column + x * across + threadIdx.x % across;
        if (row < m && column < n) use(row, column, sum[y][x]);
      }
  }

  __device__ Tile(int row, int column) : first_row(row * TILE_M), first_column(column * TILE_N) {}
};
