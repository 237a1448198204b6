// The device suite for the kernels that need tuning: each against the CPU, and one search.
#include "support/on_device.h"

#include <math.h>

static void open_manifest(void) {
  reopen(KILN_OPTIONS(.manifest = SOURCE_PATH("config/tuning.yaml")));
}

static const struct {
  int m, n, k;
  const char *tile[6], *conv[5], *attention[4];
} cases[] = {{1, 1, 1},
             {37,
              67,
              19,
              {"TILE_M=64", "EACH_M=4", "DEPTH=16"},
              {"STRIDE=2", "CHANNELS=2", "BLOCK=64"},
              {"LANES=4", "KEYS=32"}},
             {70,
              33,
              131,
              {"TILE_M=128", "TILE_N=64", "EACH_M=8", "EACH_N=4"},
              {"FILTER=5", "CHANNELS=8", "UNROLL=4"},
              {"LANES=8", "BLOCK=256"}}};

static float product_at(array a, array b, int index, int n, int k) {
  double sum = 0;
  for (int j = 0; j < k; j++) sum += a.host[index / n * k + j] * b.host[j * n + index % n];
  return (float)sum;
}

START_TEST(gemm_fused) {
  open_manifest();
  const int m = cases[_i].m, n = cases[_i].n, k = cases[_i].k;
  const array a = random_array(m * k), b = random_array(k * n), bias = random_array(n),
              residual = random_array(m * n), c = random_array(m * n);
  launch(GOT(.kernel = "gemm_fused", .params = cases[_i].tile), nullptr,
         KILN_ARGS(a.device, b.device, bias.device, residual.device, c.device, m, n, k));
  for (int i = 0; i < c.count; i++)
    c.host[i] = fmaxf(0, product_at(a, b, i, n, k) + bias.host[i % n]) + residual.host[i];
  assert_matches(c, 1e-4f);
}
END_TEST

START_TEST(gemm_stream_k) {
  open_manifest();
  const int m = cases[_i].m, n = cases[_i].n, k = cases[_i].k;
  const array a = random_array(m * k), b = random_array(k * n), c = random_array(m * n);
  kiln_kernel *kernel = GOT(.kernel = "gemm_stream_k", .params = cases[_i].tile);
  // With few blocks, one takes whole tiles and parts of others.
  launch(kernel, KILN_LAUNCH(.blocks = {(uint64_t)_i + 1}),
         KILN_ARGS(a.device, b.device, c.device, m, n, k));
  launch(kernel, nullptr, KILN_ARGS(a.device, b.device, c.device, m, n, k));
  for (int i = 0; i < c.count; i++) c.host[i] += 2 * product_at(a, b, i, n, k);
  assert_matches(c, 1e-4f);
}
END_TEST

// The reference scatters, as the forward pass reads; the kernel gathers.
START_TEST(conv_backward_data) {
  open_manifest();
  enum { BATCH = 2, GROUPS = 2, CHANNELS = 3, FILTERS = 5 };
  const int side = 1 + 4 * _i + _i / 2, stride = _i == 1 ? 2 : 1, filter = _i == 2 ? 5 : 3,
            out = (side - 1) / stride + 1, taps = filter * filter;
  const array dy = random_array(BATCH * GROUPS * FILTERS * out * out),
              weights = random_array(GROUPS * FILTERS * CHANNELS * taps),
              dx = random_array(BATCH * GROUPS * CHANNELS * side * side);
  launch(GOT(.kernel = "conv_backward_data", .params = cases[_i].conv), nullptr,
         KILN_ARGS(dy.device, weights.device, dx.device, BATCH, GROUPS, CHANNELS, FILTERS, side));
  memset(dx.host, 0, sizeof(float) * (size_t)dx.count);
  for (int i = 0; i < dy.count; i++)
    for (int j = 0; j < CHANNELS * taps; j++) {
      const int plane = i / (out * out),
                y = i / out % out * stride + j % taps / filter - filter / 2,
                x = i % out * stride + j % filter - filter / 2;
      if (y < 0 || x < 0 || y >= side || x >= side) continue;
      dx.host[((plane / FILTERS * CHANNELS + j / taps) * side + y) * side + x] +=
          dy.host[i] * weights.host[plane % (GROUPS * FILTERS) * CHANNELS * taps + j];
    }
  assert_matches(dx, 1e-4f);
}
END_TEST

START_TEST(attention) {
  open_manifest();
  enum { HEADS = 2, HEAD = 64 };
  const int length = cases[_i].m, count = HEADS * length * HEAD;
  const array q = random_array(count), k = random_array(count), v = random_array(count),
              out = random_array(count);
  launch(GOT(.kernel = "attention", .params = cases[_i].attention), nullptr,
         KILN_ARGS(q.device, k.device, v.device, out.device, HEADS, length));
  for (int row = 0; row < HEADS * length; row++) {
    double sums[HEAD] = {}, total = 0;
    for (int first = row / length * length, key = first; key < first + length; key++) {
      double score = 0;
      for (int i = 0; i < HEAD; i++) score += q.host[row * HEAD + i] * k.host[key * HEAD + i];
      const double weight = exp(score / sqrt(HEAD));
      total += weight;
      for (int i = 0; i < HEAD; i++) sums[i] += weight * v.host[key * HEAD + i];
    }
    for (int i = 0; i < HEAD; i++) out.host[row * HEAD + i] = (float)(sums[i] / total);
  }
  assert_matches(out, 1e-5f);
}
END_TEST

START_TEST(a_search_leaves_the_buffers_alone_and_its_winner_is_right) {
  open_manifest();
  const int m = 20, n = 9, k = 40;
  const array a = random_array(m * k), b = random_array(k * n), c = random_array(m * n);
  kiln_error *error = nullptr;
  const kiln_tuning *tuning =
      kiln_tune(handle(),
                KILN_TUNE(.kernel = "gemm_stream_k",
                          .params = KILN_LIST("TILE_M=32", "TILE_N=32", "EACH_M=4", "EACH_N=4"),
                          .args = KILN_ARGS(a.device, b.device, c.device, m, n, k)),
                &error);
  assert_no_error(error);
  for (size_t i = 0; i < tuning->trial_count; i++)
    ck_assert_int_le(tuning->trials[i]->outcome, KILN_OUTCOME_SLOW);
  kiln_tuning_free(tuning);
  assert_matches(c, 0);
  kiln_kernel *best = GOT(.kernel = "gemm_stream_k");
  ck_assert(kiln_kernel_choice(best)->tuned);
  launch(best, nullptr, KILN_ARGS(a.device, b.device, c.device, m, n, k));
  for (int i = 0; i < c.count; i++) c.host[i] += product_at(a, b, i, n, k);
  assert_matches(c, 1e-4f);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(gemm_fused, cases);
  ADD_FOR_EACH(gemm_stream_k, cases);
  ADD_FOR_EACH(conv_backward_data, cases);
  ADD_FOR_EACH(attention, cases);
  ADD(a_search_leaves_the_buffers_alone_and_its_winner_is_right);
}
