targets: [gfx90a, gfx1030]
kernels:
  scale:
    source: scale.hip
    include: [include]
    params: {FACTOR: [2, 3]}
