// Launches a template instance from text in memory, on a machine with a GPU.
#include <cstdio>
#include <kiln/kiln.h>

int main() {
  const char *source = "template <class T> __global__ void square(T *x, int n) {"
                       "  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) x[i] = i * i;"
                       "}";
  int n = 1000;
  kiln_error *err = nullptr;
  kiln *k = kiln_open(nullptr, &err);
  auto *x = static_cast<double *>(kiln_device_alloc(k, sizeof(double[1000]), &err));
  const kiln_kernel *square =
      kiln_get(k,
               KILN_REQUEST(.text = source, .entries = KILN_LIST("square<double>"),
                            .options = KILN_LIST("-std=c++17")),
               &err);
  kiln_launch(square, KILN_LAUNCH(.items = {n}, .block = {256}), KILN_ARGS(x, n), &err);

  double last = 0;
  if (x && kiln_device_copy(k, &last, x + n - 1, sizeof last, &err)) std::printf("%g\n", last);
  if (err) std::fprintf(stderr, "%s\n", kiln_error_text(err));
  kiln_device_free(k, x);
  kiln_close(k);
  return err != nullptr;
}
