kernels:
  tiled_gemm:
    source: heavy.hip
    targets: gfx90a
    entry: "tiled_gemm<{IN}, {OUT}, {EPILOGUE}>"
    batch: 8
    params: {IN: [_Float16, float], OUT: [float, double], EPILOGUE: [0, 1, 2, 3]}
