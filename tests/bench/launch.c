// kiln-bench-launch: the host's time for a launch through kiln, beside the driver's own call.
#include "support/vendor.h"

#include <stdlib.h>

// A batch stays below the depth of the driver's queue, so that the host never waits for the device.
enum { BATCH = 100, ROUNDS = 2001, BLOCK = 256 };
enum { RAW, CHECKED, FROM_MANIFEST, LOOKED_UP, WAYS };

static struct {
  kiln *k;
  kiln_kernel *saxpy;
  const char *text;
  void *function;
  float *x, *y;
  int n;
  int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                void *, void **, void **);
  int (*synchronize)(void);
} bench = {.n = 1000};

static bool launch_once(int way) {
  if (way == RAW) {
    float a = 2;
    void *values[] = {&a, &bench.x, &bench.y, &bench.n};
    return !bench.launch(bench.function, ((unsigned)bench.n + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1,
                         0, nullptr, values, nullptr);
  }
  kiln_kernel *kernel =
      way == LOOKED_UP
          ? kiln_get(bench.k, KILN_REQUEST(.text = bench.text, .params = KILN_LIST("BLOCK=256")),
                     nullptr)
          : bench.saxpy;
  const bool launched = kiln_launch(
      kernel, way == FROM_MANIFEST ? nullptr : KILN_LAUNCH(.items = {(uint64_t)bench.n}),
      KILN_ARGS(2.0f, bench.x, bench.y, bench.n), nullptr);
  if (way == LOOKED_UP) kiln_release(kernel);
  return launched;
}

static double time_batch(int way) {
  require(bench.synchronize && !bench.synchronize(), "the device failed");
  const double start = seconds_now();
  for (int i = 0; i < BATCH; i++) require(launch_once(way), "a launch failed");
  return (seconds_now() - start) / (double)BATCH;
}

static void set_up(void) {
  int (*load)(void **, const void *), (*find)(void **, void *, const char *);
  void *module = nullptr;
  kiln_error *error = nullptr;
  bench.saxpy = kiln_get(bench.k, KILN_REQUEST(.kernel = "saxpy"), &error);
  bench.x = kiln_device_alloc(bench.k, sizeof(float) * (size_t)bench.n, &error);
  bench.y = kiln_device_alloc(bench.k, sizeof(float) * (size_t)bench.n, &error);
  require(!error, kiln_error_text(error));
  bench.text = read_file(SOURCE_PATH("kernels-src/saxpy.hip"), nullptr);
  find_vendor_call(bench.k, (void *)&load, "hipModuleLoadData", "cuModuleLoadData");
  find_vendor_call(bench.k, (void *)&find, "hipModuleGetFunction", "cuModuleGetFunction");
  find_vendor_call(bench.k, (void *)&bench.launch, "hipModuleLaunchKernel", "cuLaunchKernel");
  find_vendor_call(bench.k, (void *)&bench.synchronize, "hipDeviceSynchronize", "cuCtxSynchronize");
  require(!load(&module, kiln_kernel_code(bench.saxpy)->data) &&
              !find(&bench.function, module, "saxpy"),
          "the raw load failed");
}

int main(void) {
  static const struct {
    const char *name;
    double most; // percent more than the raw call; 0 for no target
  } ways[WAYS] = {{"the driver's call"},
                  {"kiln_launch", 3},
                  {"with the manifest's grid"},
                  {"with kiln_get and kiln_release", 25}};
  static double times[WAYS][ROUNDS];
  bench.k = kiln_open(KILN_OPTIONS(.manifest = SOURCE_PATH("config/kernels.yaml")), nullptr);
  const kiln_device *device = kiln_current_device(bench.k, nullptr);
  if (!device) return puts("launching: skipped; there is no GPU") < 0;
  set_up();
  // The order turns, so that no way always follows the same one.
  for (int round = 0; round < ROUNDS; round++)
    for (int i = 0; i < WAYS; i++) {
      const int way = (round % 2 ? round / 2 + i : round / 2 + WAYS - i) % WAYS;
      times[way][round] = time_batch(way);
    }
  printf("launching on %s\n", device->name);
  bool met = true;
  for (int way = 0; way < WAYS; way++) {
    const double seconds = median(times[way], ROUNDS),
                 more = 100 * (seconds / median(times[RAW], ROUNDS) - 1);
    const bool missed = ways[way].most > 0 && more > ways[way].most;
    printf("%-32s %6.0f ns %+6.1f%%%s\n", ways[way].name, 1e9 * seconds, more,
           missed ? "  MISSED" : "");
    met &= !missed;
  }
  kiln_close(bench.k);
  return !met;
}
