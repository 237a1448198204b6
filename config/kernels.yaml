# The bundled kernels. docs/manifest.md describes the format.
targets: [gfx90a, gfx1030]

kernels:
  saxpy:
    source: ../kernels-src/saxpy.hip
    tune:
      BLOCK: [256, 64, 128, 512, 1024]

  reduce:
    source: ../kernels-src/reduce.hip
    tune:
      BLOCK: [256, 64, 128, 512, 1024]
      ITEMS: [4, 1, 2, 8]

  transpose:
    source: ../kernels-src/transpose.hip
    tune:
      TILE: [32, 16, 64]
      ROWS: [8, 4, 16, 32]
    require: ["ROWS <= TILE", "TILE * ROWS <= 1024"]

  softmax:
    source: ../kernels-src/softmax.hip
    tune:
      BLOCK: [256, 64, 128, 512, 1024]

  gemm:
    source: ../kernels-src/gemm.hip
    entry: "gemm<{T}, {TILE}>"
    params:
      T: [float, double]
    tune:
      TILE: [32, 16, 64]
      DEPTH: [8, 16]

  leaky_relu:
    source: ../kernels-src/leaky_relu.cl
    tune:
      BLOCK: [256, 64]

  fill:
    source: ../kernels-src/fill.s
    targets: [gfx90a]
    tune:
      BLOCK: [256, 64]
