// kiln-bench-tune: a search on an NVIDIA GPU, beside a plain loop that compiles and times each
// variant.
#include "support/vendor.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { SIDE = 1024, RUNS = 7, REMATCHES = 15, MOST_OPTIONS = 8 };
#define MANIFEST SOURCE_PATH("config/tuning.yaml")

static struct {
  int (*create)(void **, const char *, const char *, int, const char *const *, const char *const *);
  int (*compile)(void *, int, const char *const *), (*size)(void *, size_t *),
      (*code)(void *, char *), (*destroy)(void **);
  int (*load)(void **, const void *), (*find)(void **, void *, const char *), (*unload)(void *);
  int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                void *, void **, void **);
  int (*new_event)(void **, unsigned), (*record)(void *, void *), (*await)(void *),
      (*elapsed)(float *, void *, void *);
  void *start, *end, *buffers[5];
  const char *source, *architecture;
} plain;

static void find_nvrtc_call(void *slot, const char *name) {
  const char *home = getenv("KILN_CUDA");
  void *library = dlopen(format("%s/lib64/libnvrtc.so", home ? home : "/usr/local/cuda"), RTLD_NOW),
       *address = library ? dlsym(library, name) : nullptr;
  require(address != nullptr, "NVRTC is not under KILN_CUDA or /usr/local/cuda");
  memcpy(slot, &address, sizeof address);
}

static void set_up_plain_loop(kiln *k) {
  find_nvrtc_call((void *)&plain.create, "nvrtcCreateProgram");
  find_nvrtc_call((void *)&plain.compile, "nvrtcCompileProgram");
  find_nvrtc_call((void *)&plain.size, "nvrtcGetCUBINSize");
  find_nvrtc_call((void *)&plain.code, "nvrtcGetCUBIN");
  find_nvrtc_call((void *)&plain.destroy, "nvrtcDestroyProgram");
  find_vendor_call(k, (void *)&plain.load, "", "cuModuleLoadData");
  find_vendor_call(k, (void *)&plain.find, "", "cuModuleGetFunction");
  find_vendor_call(k, (void *)&plain.unload, "", "cuModuleUnload");
  find_vendor_call(k, (void *)&plain.launch, "", "cuLaunchKernel");
  find_vendor_call(k, (void *)&plain.new_event, "", "cuEventCreate");
  find_vendor_call(k, (void *)&plain.record, "", "cuEventRecord");
  find_vendor_call(k, (void *)&plain.await, "", "cuEventSynchronize");
  find_vendor_call(k, (void *)&plain.elapsed, "", "cuEventElapsedTime");
  require(!plain.new_event(&plain.start, 0) && !plain.new_event(&plain.end, 0), "no events");
  static float numbers[SIDE * SIDE];
  for (int i = 0; i < LENGTH(numbers); i++) numbers[i] = (float)drand48();
  for (int i = 0; i < LENGTH(plain.buffers); i++)
    require(kiln_device_copy(k, plain.buffers[i] = kiln_device_alloc(k, sizeof numbers, nullptr),
                             numbers, sizeof numbers, nullptr),
            "no memory");
  plain.source = read_file(SOURCE_PATH("kernels-src/gemm_fused.hip"), nullptr);
  plain.architecture = format("-arch=%s", kiln_current_device(k, nullptr)->target);
}

static unsigned value_in(const char *variant, const char *name) {
  return (unsigned)strtoul(strchr(strstr(variant, name), '=') + 1, nullptr, 10);
}

static void *compile_and_load(const char *variant) {
  const char *options[MOST_OPTIONS] = {plain.architecture, "-I" KILN_SOURCE_DIR "/kernels-src"};
  int count = 2;
  EACH_TEXT(name, "TILE_M", "TILE_N", "EACH_M", "EACH_N", "DEPTH")
    options[count++] = format("-D%s=%u", *name, value_in(variant, *name));
  void *program = nullptr, *module = nullptr;
  size_t size = 0;
  require(!plain.create(&program, plain.source, "gemm_fused.cu", 0, nullptr, nullptr) &&
              !plain.compile(program, count, options) && !plain.size(program, &size),
          "NVRTC failed");
  char *code = format("%*s", (int)size, "");
  require(!plain.code(program, code) && !plain.destroy(&program) && !plain.load(&module, code),
          "the load failed");
  return module;
}

// One launch to warm up, and the median of the rest.
static double time_module(void *module, const char *variant) {
  const unsigned rows = value_in(variant, "TILE_M"), columns = value_in(variant, "TILE_N"),
                 threads =
                     rows / value_in(variant, "EACH_M") * (columns / value_in(variant, "EACH_N"));
  int side = SIDE;
  void *function = nullptr, **at = plain.buffers,
       *values[] = {at, at + 1, at + 2, at + 3, at + 4, &side, &side, &side};
  double seconds[RUNS + 1];
  require(!plain.find(&function, module, "gemm_fused"), "no function");
  for (int i = 0; i <= RUNS; i++) {
    float milliseconds = 0;
    require(!plain.record(plain.start, nullptr) &&
                !plain.launch(function, SIDE / columns, SIDE / rows, 1, threads, 1, 1, 0, nullptr,
                              values, nullptr) &&
                !plain.record(plain.end, nullptr) && !plain.await(plain.end) &&
                !plain.elapsed(&milliseconds, plain.start, plain.end),
            "a launch failed");
    seconds[i] = milliseconds / 1e3;
  }
  return median(seconds + 1, RUNS);
}

static const char *plain_winner(const kiln_tuning *space) {
  const char *winner = nullptr;
  double best = 0;
  for (size_t i = 0; i < space->trial_count; i++) {
    const char *variant = space->trials[i]->variant;
    void *module = compile_and_load(variant);
    const double seconds = time_module(module, variant);
    plain.unload(module);
    if (winner && seconds >= best) continue;
    winner = variant;
    best = seconds;
  }
  require(winner != nullptr, "the space is empty");
  return winner;
}

// By how many percent the first is slower, when the two take turns.
static double rematch(const char *ours, const char *theirs) {
  void *modules[] = {compile_and_load(ours), compile_and_load(theirs)};
  double seconds[2][REMATCHES];
  for (int i = 0; i < 2 * REMATCHES; i++)
    seconds[i % 2][i / 2] = time_module(modules[i % 2], i % 2 ? theirs : ours);
  return 100 * (median(seconds[0], REMATCHES) / median(seconds[1], REMATCHES) - 1);
}

static const kiln_tuning *tune(kiln *k, const char *kernel, double *seconds) {
  kiln_error *error = nullptr;
  const double start = seconds_now();
  const kiln_tuning *tuning = kiln_tune(k, KILN_TUNE(.kernel = kernel), &error);
  *seconds = seconds_now() - start;
  require(tuning != nullptr, kiln_error_text(error));
  printf("%-20s %4zu variants in %5.1f s: default %7.1f us, tuned %7.1f us, %5.2fx  %s\n", kernel,
         tuning->trial_count, *seconds, 1e6 * tuning->default_seconds,
         1e6 * tuning->trials[0]->seconds, tuning->default_seconds / tuning->trials[0]->seconds,
         tuning->trials[0]->variant);
  return tuning;
}

static bool compare_with_plain_loop(kiln *k, const char *folder) {
  double ours = 0, start = seconds_now();
  require(
      !RUN(KILN_TOOL, "tune", MANIFEST, "gemm_fused", "--cache", format("%s/tool", folder)).status,
      "the tool failed");
  const double tool = seconds_now() - start;
  const kiln_tuning *tuning = tune(k, "gemm_fused", &ours);
  set_up_plain_loop(k);
  start = seconds_now();
  const char *winner = plain_winner(tuning);
  const double theirs = seconds_now() - start, slower = rematch(tuning->trials[0]->variant, winner);
  const bool met = theirs >= 5 * ours && theirs >= 5 * tool && slower <= 2;
  printf("the plain loop: %.1f s. The API is %.1fx sooner and the tool (%.1f s) %.1fx; the winner "
         "takes %+.1f%%%s\n",
         theirs, theirs / ours, tool, theirs / tool, slower, met ? "" : "  MISSED");
  kiln_tuning_free(tuning);
  return met;
}

int main(void) {
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const char *folder = make_temporary_folder();
  setenv("KILN_CACHE_DIR", folder, 1);
  bool met = true;
  EACH_TEXT(manifest, MANIFEST, SOURCE_PATH("config/kernels.yaml")) {
    kiln *k = kiln_open(KILN_OPTIONS(.manifest = *manifest), nullptr);
    const kiln_device *device = kiln_current_device(k, nullptr);
    if (!device || *device->target != 's') {
      puts("tuning: skipped; there is no NVIDIA GPU");
      kiln_close(k);
      break;
    }
    const char *name = nullptr;
    double seconds = 0;
    for (size_t i = 0; (name = kiln_tunable_kernel(k, i, nullptr)); i++)
      if (!strcmp(name, "gemm_fused")) met = compare_with_plain_loop(k, folder);
      // These two are not HIP.
      else if (strcmp(name, "leaky_relu") != 0 && strcmp(name, "fill") != 0)
        kiln_tuning_free(tune(k, name, &seconds));
    kiln_close(k);
  }
  remove_folder(folder);
  return !met;
}
