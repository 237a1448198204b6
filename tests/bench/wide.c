// Every operation through every interface, on inputs from small to large. Only the miss has a peer:
// the rest shows whether time and memory grow faster than the input.
#include "bench/bench.h"

#include <unistd.h>

enum { ROUNDS = 5, SETTLE_SECONDS = 4, VARIANTS = 1000 };

typedef struct shape {
  const char *name, *file;
} shape;

static bool is_hip(const shape *input) { return strstr(input->file, ".hip") != nullptr; }

static double median_of_calls(const kiln_options *options, const shape *input, kiln_origin origin) {
  kiln *k = kiln_open(options, nullptr);
  double times[2 + ROUNDS];
  for (int round = 0; round < LENGTH(times); round++) {
    const double start = seconds_now();
    const kiln_code *code =
        kiln_compile(k, KILN_REQUEST(.file = input->file, .target = BENCH_TARGET), nullptr);
    times[round] = seconds_now() - start;
    require(code && (round < 2 || code->origin == origin), "not the kind of hit wanted");
    kiln_code_free(code);
  }
  kiln_close(k);
  return median(times + 2, ROUNDS);
}

// Prints the median, and the peak of memory. Without arguments, times a route.
static void print_process(const char *const *arguments, route way, const char *hiprtc,
                          const shape *input) {
  double times[1 + ROUNDS];
  struct rusage usage;
  for (int round = 0; round < LENGTH(times); round++)
    times[round] = arguments
                       ? time_tool(arguments, &usage)
                       : time_route(way, hiprtc, &(peer_job){input->file, BENCH_TARGET}, &usage);
  printf(" %6.1f/%-3.0f", 1e3 * median(times + 1, ROUNDS), (double)usage.ru_maxrss / 1e3);
}

static void print_new_processes(const shape *input, const char *hiprtc) {
  use_new_cache();
  printf("%-22s", input->name);
  print_process(nullptr, ROUTE_TOOL, hiprtc, input);
  print_process(nullptr, ROUTE_API, hiprtc, input);
  print_process(KILN_LIST(KILN_TOOL, "why", input->file, "--target", BENCH_TARGET), 0, nullptr,
                nullptr);
  const char *key =
      format("%.12s",
             strchr(RUN(KILN_TOOL, "compile", input->file, "--target", BENCH_TARGET).out, ' ') + 1);
  print_process(KILN_LIST(KILN_TOOL, "show", key, "--json"), 0, nullptr, nullptr);
  print_process(KILN_LIST(KILN_TOOL, "export", "wide.pack"), 0, nullptr, nullptr);
  print_process(
      KILN_LIST(KILN_TOOL, "compile", input->file, "--target", BENCH_TARGET, "--pack", "wide.pack"),
      0, nullptr, nullptr);
  if (is_hip(input)) print_process(nullptr, ROUTE_DROP_IN, hiprtc, input);
  putchar('\n');
}

static void print_open_process(const shape *input, const char *library) {
  use_new_cache();
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 1), nullptr);
  peer raw = peer_start(library);
  double peer_time = 0, kiln_time = 0;
  time_misses(k, &raw, (peer_job){input->file, BENCH_TARGET}, 3, &peer_time, &kiln_time);
  peer_stop(&raw);
  kiln_close(k);
  const double memory = median_of_calls(nullptr, input, KILN_ORIGIN_MEMORY),
               disk = median_of_calls(KILN_OPTIONS(.memory_limit = 1), input, KILN_ORIGIN_DISK);
  printf("%-22s %9.1f %9.1f %6.2fx %9.3f %9.3f\n", input->name, 1e3 * peer_time, 1e3 * kiln_time,
         peer_time / kiln_time, 1e3 * memory, 1e3 * disk);
}

static void print_step(const char *name, const char *const *arguments) {
  struct rusage usage;
  const double seconds = time_tool(arguments, &usage);
  printf("  %s %.0f ms, %.0f MB\n", name, 1e3 * seconds, (double)usage.ru_maxrss / 1e3);
}

static void print_many_variants(void) {
  FILE *file = fopen("many.yaml", "w");
  require(file != nullptr, "many.yaml");
  fprintf(file,
          "targets: [" BENCH_TARGET
          "]\nkernels:\n  saxpy:\n    source: %s\n    tune:\n      UNUSED:\n",
          default_job("saxpy").file);
  for (int i = 0; i < VARIANTS; i++) fprintf(file, "        - %d\n", i);
  fclose(file);
  use_new_cache();
  printf("%d variants, through the tool (its memory, or its largest worker's):\n", VARIANTS);
  print_step("prewarm", KILN_LIST(KILN_TOOL, "prewarm", "many.yaml"));
  print_step("again", KILN_LIST(KILN_TOOL, "prewarm", "many.yaml"));
  print_step("replay, all cached", KILN_LIST(KILN_TOOL, "replay"));
  print_step("list", KILN_LIST(KILN_TOOL, "list", "--json"));
  print_step("verify", KILN_LIST(KILN_TOOL, "verify"));
  print_step("export", KILN_LIST(KILN_TOOL, "export", "many.pack"));
  print_step("import", KILN_LIST(KILN_TOOL, "import", "many.pack", "--cache", "imported"));
}

void bench_wide(const char *hiprtc) {
  const shape shapes[] = {{"HIP, 1 kB", write_hip_of_size(1000)},
                          {"HIP, 1 MB", write_hip_of_size(1000000)},
                          {"HIP, 50 headers", write_hip_with_headers(50)},
                          {"HIP, 500 headers", write_hip_with_headers(500)},
                          {"OpenCL C, 1 kB", write_opencl_of_size(1000)},
                          {"OpenCL C, 1 MB", write_opencl_of_size(1000000)},
                          {"assembly, 1 kB", write_assembly_of_size(1000, 0)},
                          {"assembly, 1 MB", write_assembly_of_size(1000000, 0)},
                          {"20 MB of code", write_assembly_of_size(1000, 20000000)}};
  sleep(SETTLE_SECONDS);
  printf("%-22s %10s %10s %10s %10s %10s %10s %10s\n", "new process, ms/MB", "hit, tool",
         "hit, API", "why", "show", "export", "pack hit", "drop-in");
  for (int i = 0; i < LENGTH(shapes); i++) print_new_processes(&shapes[i], hiprtc);
  print_many_variants();
  // Last, since a child's peak memory starts from its parent's.
  const char *comgr = find_comgr();
  printf("%-22s %9s %9s %7s %9s %9s\n", "open process, ms", "peer", "miss", "ratio", "memory",
         "disk");
  for (int i = 0; i < LENGTH(shapes); i++)
    print_open_process(&shapes[i], is_hip(&shapes[i]) ? hiprtc : comgr);
}
