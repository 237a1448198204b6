// out = softmax(Q K^T / sqrt(HEAD)) V for each head, without storing the scores: the softmax is
// rescaled as its maximum grows. All four are heads x length x HEAD. LANES threads share a query.
constexpr int each = HEAD / LANES;

extern "C" __global__ __launch_bounds__(BLOCK) void attention(const float *q, const float *k,
                                                              const float *v, float *out, int heads,
                                                              int length) {
  __shared__ float keys[KEYS * HEAD], values[KEYS * HEAD];
  if (blockIdx.y >= heads) return;
  const int row = (blockIdx.x * BLOCK + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
  const int head = blockIdx.y * length * HEAD, own = head + min(row, length - 1) * HEAD + lane;
  float query[each], sum[each] = {}, largest = -3e38f, total = 0;
#pragma unroll
  for (int i = 0; i < each; i++) query[i] = q[own + i * LANES] * rsqrtf(HEAD);

  for (int first = 0; first < length; first += KEYS) {
    const int count = min(KEYS, length - first);
    for (int i = threadIdx.x; i < count * HEAD; i += BLOCK) {
      keys[i] = k[head + first * HEAD + i];
      values[i] = v[head + first * HEAD + i];
    }
    __syncthreads();
    for (int key = 0; key < count; key++) {
      float score = 0;
#pragma unroll
      for (int i = 0; i < each; i++) score += query[i] * keys[key * HEAD + i * LANES + lane];
      for (int mask = LANES / 2; mask > 0; mask /= 2) score += __shfl_xor(score, mask);
      const float top = fmaxf(largest, score), fade = expf(largest - top),
                  weight = expf(score - top);
      largest = top;
      total = total * fade + weight;
#pragma unroll
      for (int i = 0; i < each; i++)
        sum[i] = sum[i] * fade + weight * values[key * HEAD + i * LANES + lane];
    }
    __syncthreads();
  }

  if (row >= length) return;
#pragma unroll
  for (int i = 0; i < each; i++) out[own + i * LANES] = sum[i] / total;
}
