kernels:
  elementwise:
    source: small.hip
    targets: gfx90a
    entry: "elementwise<{T}, {OPERATION}, {WIDTH}>"
    batch: 32
    params: {T: [float, double, int, short], OPERATION: [0, 1, 2, 3], WIDTH: [1, 2, 4, 8]}
