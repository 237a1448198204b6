// The device suite: real launches on every device there is, checked against the CPU.
#include "support/on_device.h"
#include "support/vendor.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

// Makes each device current in turn.
#define ON_EACH_DEVICE                                                                             \
  for (int device_ = 0; device_ < kiln_device_count(bundled(), nullptr) &&                         \
                        kiln_use_device(handle(), device_, nullptr);                               \
       device_++)

static kiln *bundled(void) {
  static bool opened;
  if (!opened) reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST, .kernel_limit = 2));
  opened = true;
  return handle();
}

static const struct {
  int n, rows, columns;
  const char *block, *tile;
} shapes[] = {{1, 1, 1, "BLOCK=256", "TILE=32"},
              {1003, 3, 67, "BLOCK=64", "TILE=16"},
              {4099, 37, 131, "BLOCK=512", "TILE=64"}};

START_TEST(saxpy) {
  ON_EACH_DEVICE {
    const int n = shapes[_i].n;
    const array x = random_array(n), y = random_array(n);
    launch(GOT(.kernel = "saxpy", .params = KILN_LIST(shapes[_i].block)), nullptr,
           KILN_ARGS(2.5f, x.device, y.device, n));
    for (int i = 0; i < n; i++) y.host[i] += 2.5f * x.host[i];
    assert_matches(y, 1e-6f);
  }
}
END_TEST

START_TEST(reduce) {
  ON_EACH_DEVICE {
    const array x = random_array(shapes[_i].n), total = random_array(1);
    launch(GOT(.kernel = "reduce", .params = KILN_LIST(shapes[_i].block)), nullptr,
           KILN_ARGS(x.device, total.device, x.count));
    for (int i = 0; i < x.count; i++) *total.host += x.host[i];
    assert_matches(total, 5e-4f);
  }
}
END_TEST

START_TEST(transpose) {
  ON_EACH_DEVICE {
    const int rows = shapes[_i].rows, columns = shapes[_i].columns;
    const array in = random_array(rows * columns), out = random_array(rows * columns);
    launch(GOT(.kernel = "transpose", .params = KILN_LIST(shapes[_i].tile)), nullptr,
           KILN_ARGS(in.device, out.device, rows, columns));
    for (int i = 0; i < in.count; i++) out.host[i % columns * rows + i / columns] = in.host[i];
    assert_matches(out, 0);
  }
}
END_TEST

START_TEST(softmax) {
  ON_EACH_DEVICE {
    const int rows = 3, columns = shapes[_i].n;
    const array in = random_array(rows * columns), out = random_array(rows * columns);
    launch(GOT(.kernel = "softmax", .params = KILN_LIST(shapes[_i].block)),
           KILN_LAUNCH(.blocks = {3}), KILN_ARGS(in.device, out.device, columns));
    for (int first = 0; first < in.count; first += columns) {
      double sum = 0;
      for (int i = first; i < first + columns; i++) sum += expf(in.host[i]);
      for (int i = first; i < first + columns; i++) out.host[i] = (float)(expf(in.host[i]) / sum);
    }
    assert_matches(out, 1e-5f / (float)columns);
  }
}
END_TEST

START_TEST(gemm) {
  ON_EACH_DEVICE {
    const int m = shapes[_i].rows, n = shapes[_i].columns, k = 19;
    const array a = random_array(m * k), b = random_array(k * n), c = random_array(m * n);
    launch(GOT(.kernel = "gemm", .params = KILN_LIST(shapes[_i].tile)), nullptr,
           KILN_ARGS(a.device, b.device, c.device, m, n, k));
    for (int i = 0; i < c.count; i++) {
      c.host[i] = 0;
      for (int j = 0; j < k; j++) c.host[i] += a.host[i / n * k + j] * b.host[j * n + i % n];
    }
    assert_matches(c, 1e-5f);
  }
}
END_TEST

START_TEST(gemm_in_double) {
  const double a[2][3] = {{1, 2, 3}, {4, 5, 1e-12}}, b[3] = {7, -8, 9};
  double c[2] = {};
  bundled();
  double *product = on_device(c, sizeof c);
  launch(GOT(.kernel = "gemm", .params = KILN_LIST("T=double")), nullptr,
         KILN_ARGS(on_device(a, sizeof a), on_device(b, sizeof b), product, 2, 1, 3));
  copy(c, product, sizeof c);
  ck_assert(c[0] == 18 && fabs(c[1] - (-12 + 9e-12)) < 1e-14);
}
END_TEST

// OpenCL C and assembly are AMD's alone, and the assembly is for two of its processors.
START_TEST(leaky_relu_and_fill) {
  ON_EACH_DEVICE {
    const char *id = kiln_current_device(handle(), nullptr)->target;
    const array x = random_array(shapes[_i].n), y = random_array(x.count);
    if (*id == 's') {
      ck_assert(!kiln_get(handle(), KILN_REQUEST(.kernel = "leaky_relu"), nullptr));
      continue;
    }
    launch(GOT(.kernel = "leaky_relu"), nullptr, KILN_ARGS(0.25f, x.device, y.device, x.count));
    for (int i = 0; i < x.count; i++) y.host[i] = x.host[i] > 0 ? x.host[i] : 0.25f * x.host[i];
    assert_matches(y, 0);
    if (!strstr(id, "gfx90a") && !strstr(id, "gfx942")) continue;
    launch(GOT(.kernel = "fill", .params = KILN_LIST(shapes[_i].block)), nullptr,
           KILN_ARGS((void *)x.device, 0x3fc00000, x.count));
    for (int i = 0; i < x.count; i++) x.host[i] = 1.5f;
    assert_matches(x, 0);
  }
}
END_TEST

START_TEST(structs_go_by_value_and_wrong_arguments_do_not_go) {
  double sum = 0;
  bundled();
  double *out = on_device(&sum, sizeof sum);
  const padded record = {2, 4.5, 8};
  kiln_kernel *kernel = GOT(.text = PADDED_SOURCE);
  const kiln_launch_options *one = KILN_LAUNCH(.blocks = {1}, .block = {1});
  launch(kernel, one, KILN_ARGS((char)1, record, (short)16, out, 1LL << 40, (bool)true));
  copy(&sum, out, sizeof sum);
  ck_assert(sum == 32.5 + (double)(1LL << 40));
  assert_contains(
      launch_refused(kernel, one, KILN_ARGS((char)1, record, (short)16, 0LL, 0LL, (bool)true)),
      "argument 4");
  assert_contains(
      launch_refused(kernel, one, KILN_ARGS((char)1, record, (short)16, out, out, (bool)true)),
      "argument 5");
}
END_TEST

START_TEST(all_shared_memory_and_the_modules_variables_can_be_used) {
  ON_EACH_DEVICE {
    kiln_kernel *kernel =
        GOT(.text = "__device__ int cells[2];\nextern \"C\" __global__ void k(int last) {\n"
                    "  extern __shared__ int shared[];\n  if (threadIdx.x) shared[last] = cells[0] "
                    "+ 1;\n"
                    "  __syncthreads();\n  if (!threadIdx.x) cells[1] = shared[last];\n}\n");
    const size_t most = kiln_current_device(handle(), nullptr)->shared_bytes;
    size_t size = 0;
    int cells[2] = {41, 0}, *variable = kiln_kernel_global(kernel, "cells", &size, nullptr);
    ck_assert_uint_eq(size, sizeof cells);
    copy(variable, cells, size);
    launch(kernel, KILN_LAUNCH(.blocks = {1}, .block = {2}, .shared_bytes = most),
           KILN_ARGS((int)(most / sizeof(int) - 1)));
    copy(cells, variable, size);
    ck_assert_int_eq(cells[1], 42);
    assert_contains(
        launch_refused(kernel, KILN_LAUNCH(.blocks = {1}, .shared_bytes = most + 1), KILN_ARGS(0)),
        "shared memory");
    ck_assert(!kiln_kernel_global(kernel, "nothing", nullptr, nullptr));
  }
}
END_TEST

START_TEST(a_cooperative_grid_runs_at_once) {
  bundled();
  kiln_kernel *kernel =
      GOT(.text = "extern \"C\" __global__ void k(unsigned *arrived) {\n  if (threadIdx.x) "
                  "return;\n  atomicAdd(arrived, 1);\n"
                  "  for (int i = 0; i < 1000000 && atomicAdd(arrived, 0) < gridDim.x; i++) {}\n"
                  "  if (atomicAdd(arrived, 0) == gridDim.x) atomicAdd(arrived + 1, 1);\n}\n");
  unsigned counts[2] = {}, *arrived = on_device(counts, sizeof counts);
  const unsigned units = kiln_current_device(handle(), nullptr)->compute_units,
                 each = kiln_kernel_occupancy(kernel, 64, 0, nullptr);
  ck_assert(units >= 4 && each > 0);
  launch(kernel, KILN_LAUNCH(.blocks = {4}, .block = {64}, .cooperative = true),
         KILN_ARGS(arrived));
  copy(counts, arrived, sizeof counts);
  ck_assert_uint_eq(counts[1], 4);
  assert_contains(
      launch_refused(kernel,
                     KILN_LAUNCH(.blocks = {units * each + 1}, .block = {64}, .cooperative = true),
                     KILN_ARGS(arrived)),
      "at once");
}
END_TEST

static void *new_stream(void) {
  int (*create)(void **, unsigned);
  void *stream = nullptr;
  find_vendor_call(handle(), (void *)&create, "hipStreamCreateWithFlags", "cuStreamCreate");
  ck_assert_int_eq(create(&stream, 0), 0);
  return stream;
}

// Loads and unloads modules, since the limit on released kernels is 2.
static void go_through_variants(void *stream, const array *y) {
  for (int i = 0; i < 5; i++) {
    kiln_kernel *kernel = GOT(.text = "__global__ void k(float *y) { *y += STEP; }",
                              .params = KILN_LIST(format("STEP=%d", i)));
    if (y)
      launch(kernel, KILN_LAUNCH(.blocks = {1}, .block = {1}, .stream = stream),
             KILN_ARGS(y->device));
    if (y) *y->host += (float)i;
    kiln_release(kernel);
  }
}

START_TEST(launches_finish_before_their_module_is_unloaded) {
  bundled();
  const array y = random_array(1);
  void *stream = new_stream();
  go_through_variants(stream, nullptr);
  // This keeps the stream busy while the others are queued behind it and released.
  kiln_kernel *slow = GOT(.text = "__global__ void k(float *y, int n) { for (int i = 0; i < n; "
                                  "i++) atomicAdd(y, 0.0f * *y); }");
  launch(
      slow, KILN_LAUNCH(.blocks = {1}, .block = {1}, .stream = stream),
      KILN_ARGS(y.device, *kiln_current_device(handle(), nullptr)->target == 's' ? 1000000 : 2000));
  kiln_release(slow);
  go_through_variants(stream, &y);
  ck_assert_uint_le(stats().modules_loaded, 3);
  assert_matches(y, 1e-5f);
}
END_TEST

START_TEST(a_graph_captures_launches_even_while_modules_load) {
  int (*begin)(void *, int), (*end)(void *, void **),
      (*instantiate)(void **, void *, unsigned long long), (*run)(void *, void *);
  find_vendor_call(bundled(), (void *)&begin, "hipStreamBeginCapture", "cuStreamBeginCapture_v2");
  find_vendor_call(handle(), (void *)&end, "hipStreamEndCapture", "cuStreamEndCapture");
  find_vendor_call(handle(), (void *)&instantiate, "hipGraphInstantiateWithFlags",
                   "cuGraphInstantiateWithFlags");
  find_vendor_call(handle(), (void *)&run, "hipGraphLaunch", "cuGraphLaunch");
  const array x = random_array(300), y = random_array(300);
  void *stream = new_stream(), *graph = nullptr, *ready = nullptr;
  ck_assert_int_eq(begin(stream, 0), 0);
  launch(GOT(.kernel = "saxpy"), KILN_LAUNCH(.stream = stream),
         KILN_ARGS(1.0f, x.device, y.device, x.count));
  go_through_variants(nullptr, nullptr);
  ck_assert_int_eq(end(stream, &graph), 0);
  assert_matches(y, 0);
  ck_assert(!instantiate(&ready, graph, 0) && !run(ready, stream) && !run(ready, stream));
  for (int i = 0; i < x.count; i++) y.host[i] += 2 * x.host[i];
  assert_matches(y, 1e-6f);
}
END_TEST

typedef struct lane {
  void *stream;
  array x, y;
  int device;
  bool right;
} lane;

static void *launch_in_lane(void *user) {
  lane *own = user;
  // A new thread starts on the first device without being told.
  own->right = !own->device || kiln_use_device(handle(), own->device, nullptr);
  for (int round = 0; own->right && round < 10; round++)
    own->right = kiln_launch(kiln_get(handle(), KILN_REQUEST(.kernel = "saxpy"), nullptr),
                             KILN_LAUNCH(.stream = own->stream),
                             KILN_ARGS(1.0f, own->x.device, own->y.device, own->x.count), nullptr);
  return nullptr;
}

START_TEST(threads_launch_on_their_own_streams_and_devices) {
  lane lanes[4];
  pthread_t threads[LENGTH(lanes)];
  const int devices = kiln_device_count(bundled(), nullptr);
  for (int i = 0; i < LENGTH(lanes); i++) {
    kiln_use_device(handle(), i % devices, nullptr);
    lanes[i] = (lane){new_stream(), random_array(100), random_array(100), i % devices};
  }
  for (int i = 0; i < LENGTH(lanes); i++)
    ck_assert_int_eq(pthread_create(&threads[i], nullptr, launch_in_lane, &lanes[i]), 0);
  for (int i = 0; i < LENGTH(lanes); i++) pthread_join(threads[i], nullptr);
  for (const lane *own = lanes; own < lanes + LENGTH(lanes); own++) {
    ck_assert(own->right && kiln_use_device(handle(), own->device, nullptr));
    for (int i = 0; i < own->x.count; i++) own->y.host[i] += 10 * own->x.host[i];
    assert_matches(own->y, 1e-5f);
  }
  kiln_kernel *on_last = GOT(.kernel = "saxpy");
  if (devices > 1 && kiln_use_device(handle(), 0, nullptr))
    assert_contains(
        launch_refused(on_last, nullptr, KILN_ARGS(1.0f, lanes->x.device, lanes->y.device, 1)),
        "device 0 is current");
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(saxpy, shapes);
  ADD_FOR_EACH(reduce, shapes);
  ADD_FOR_EACH(transpose, shapes);
  ADD_FOR_EACH(softmax, shapes);
  ADD_FOR_EACH(gemm, shapes);
  ADD(gemm_in_double);
  ADD_FOR_EACH(leaky_relu_and_fill, shapes);
  ADD(structs_go_by_value_and_wrong_arguments_do_not_go);
  ADD(all_shared_memory_and_the_modules_variables_can_be_used);
  ADD(a_cooperative_grid_runs_at_once);
  ADD(launches_finish_before_their_module_is_unloaded);
  ADD(a_graph_captures_launches_even_while_modules_load);
  ADD(threads_launch_on_their_own_streams_and_devices);
}
