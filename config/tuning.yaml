# The bundled kernels that need tuning. docs/tuning.md describes how.
targets: [gfx90a, gfx1030]

kernels:
  gemm_fused:
    source: ../kernels-src/gemm_fused.hip
    args:
      - const float a[m * k]
      - const float b[k * n]
      - const float bias[n]
      - const float residual[m * n]
      - float c[m * n]
      - int m = 1024
      - int n = 1024
      - int k = 1024
    block: TILE_M / EACH_M * (TILE_N / EACH_N)
    grid: [(n + TILE_N - 1) / TILE_N, (m + TILE_M - 1) / TILE_M]
    tune:
      TILE_M: [32, 64, 128]
      TILE_N: [32, 64, 128]
      EACH_M: [2, 4, 8]
      EACH_N: [2, 4, 8]
      DEPTH: [8, 16, 32]
    require: &block_sizes
      - TILE_M / EACH_M * (TILE_N / EACH_N) >= 64
      - TILE_M / EACH_M * (TILE_N / EACH_N) <= 1024

  gemm_stream_k:
    source: ../kernels-src/gemm_stream_k.hip
    args:
      - const float a[m * k]
      - const float b[k * n]
      - float c[m * n]
      - int m = 384
      - int n = 384
      - int k = 8192
    block: TILE_M / EACH_M * (TILE_N / EACH_N)
    grid: OCCUPANCY * COMPUTE_UNITS
    tune:
      TILE_M: [32, 64, 128]
      TILE_N: [32, 64]
      EACH_M: [2, 4, 8]
      EACH_N: [2, 4]
      DEPTH: [8, 16]
    require: *block_sizes

  conv_backward_data:
    source: ../kernels-src/conv_backward_data.hip
    args:
      - const float dy[batch * groups * filters * ((side - 1) / STRIDE + 1) * ((side - 1) / STRIDE + 1)]
      - const float weights[groups * filters * channels * FILTER * FILTER]
      - float dx[batch * groups * channels * side * side]
      - int batch = 16
      - int groups = 8
      - int channels = 32
      - int filters = 32
      - int side = 28
    block: BLOCK
    items: [side * side, (channels + CHANNELS - 1) / CHANNELS, batch * groups]
    params:
      FILTER: [3]
      STRIDE: [1, 2]
    tune:
      BLOCK: [256, 64, 128]
      CHANNELS: [1, 2, 4, 8, 16]
      UNROLL: [1, 4]

  attention:
    source: ../kernels-src/attention.hip
    args:
      - const float q[heads * length * HEAD]
      - const float k[heads * length * HEAD]
      - const float v[heads * length * HEAD]
      - float out[heads * length * HEAD]
      - int heads = 8
      - int length = 1024
    block: BLOCK
    items: [length * LANES, heads]
    params:
      HEAD: [64]
    tune:
      BLOCK: [128, 64, 256]
      KEYS: [16, 32, 64]
      LANES: [1, 2, 4, 8]
