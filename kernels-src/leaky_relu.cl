// y = x where x is positive, else slope * x. Launch ceil(n / BLOCK) groups of BLOCK work-items.
#ifndef BLOCK
#define BLOCK 256
#endif

__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
leaky_relu(float slope, __global const float *x, __global float *y, int n) {
  const int i = get_group_id(0) * BLOCK + get_local_id(0);
  if (i < n) y[i] = fmax(x[i], 0.0f) + slope * fmin(x[i], 0.0f);
}
