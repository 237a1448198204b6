# The bundled kernels. docs/manifest.md describes the format.
targets: [gfx90a, gfx1030]

kernels:
  saxpy:
    source: ../kernels-src/saxpy.hip
    args: [float a = 2, "const float x[n]", "float y[n]", int n = 1 << 24]
    block: BLOCK
    items: n
    tune:
      BLOCK: [256, 64, 128, 512, 1024]

  reduce:
    source: ../kernels-src/reduce.hip
    args: ["const float x[n]", "float total[1]", int n = 1 << 24]
    block: BLOCK
    items: (n + ITEMS - 1) / ITEMS
    tune:
      BLOCK: [256, 64, 128, 512, 1024]
      ITEMS: [4, 1, 2, 8]

  transpose:
    source: ../kernels-src/transpose.hip
    args:
      - const float in[rows * columns]
      - float out[rows * columns]
      - int rows = 4096
      - int columns = 4096
    block: [TILE, ROWS]
    grid: [(columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE]
    tune:
      TILE: [32, 16, 64]
      ROWS: [8, 4, 16, 32]
    require: ["ROWS <= TILE", "TILE * ROWS <= 1024"]

  softmax:
    source: ../kernels-src/softmax.hip
    # The kernel takes no count of rows: a launch gives its own as the grid, in place of this square.
    args: ["const float in[columns * columns]", "float out[columns * columns]", int columns = 4096]
    block: BLOCK
    grid: columns
    tune:
      BLOCK: [256, 64, 128, 512, 1024]

  gemm:
    source: ../kernels-src/gemm.hip
    args: ["const T a[m * k]", "const T b[k * n]", "T c[m * n]", int m = 2048, int n = 2048, int k = 2048]
    block: [16, 16]
    grid: [(n + TILE - 1) / TILE, (m + TILE - 1) / TILE]
    entry: "gemm<{T}, {TILE}>"
    params:
      T: [float, double]
    tune:
      TILE: [32, 16, 64]
      DEPTH: [8, 16]

  leaky_relu:
    source: ../kernels-src/leaky_relu.cl
    args: [float slope = 0.1, "const float x[n]", "float y[n]", int n = 1 << 24]
    items: n
    tune:
      BLOCK: [256, 64]

  fill:
    source: ../kernels-src/fill.s
    args: ["int out[n]", int value = 7, int n = 1 << 24]
    block: BLOCK
    items: n
    targets: [gfx90a, gfx942]
    tune:
      BLOCK: [256, 64]
