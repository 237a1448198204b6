// Transposes a row-major matrix. Launch a block of TILE x ROWS threads for each tile.
#ifndef TILE
#define TILE 32
#endif
#ifndef ROWS
#define ROWS 8
#endif

extern "C" __global__ __launch_bounds__(TILE *ROWS) void transpose(const float *in, float *out,
                                                                   int rows, int columns) {
  // The extra column keeps a column's elements in different banks.
  __shared__ float tile[TILE][TILE + 1];
  const int first_row = blockIdx.y * TILE;
  const int first_column = blockIdx.x * TILE;

  for (int step = 0; step < TILE; step += ROWS) {
    const int row = first_row + threadIdx.y + step;
    const int column = first_column + threadIdx.x;
    if (row < rows && column < columns)
      tile[threadIdx.y + step][threadIdx.x] = in[row * columns + column];
  }
  __syncthreads();
  for (int step = 0; step < TILE; step += ROWS) {
    const int row = first_row + threadIdx.x;
    const int column = first_column + threadIdx.y + step;
    if (row < rows && column < columns)
      out[column * rows + row] = tile[threadIdx.x][threadIdx.y + step];
  }
}
