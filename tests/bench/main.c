// kiln-bench [COMGR_3_PREFIX]: times kiln beside raw HIPRTC. tools/bench runs it.
#include "bench/bench.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static const char *work_folder;

void use_new_cache(void) {
  static int count;
  setenv("KILN_CACHE_DIR", format("%s/cache-%d", work_folder, count++), 1);
}

peer_job default_job(const char *kernel) {
  static const char *const gemm_params[] = {"T=float", "TILE=32", nullptr};
  peer_job job = corpus_job(kernel, BENCH_TARGET, gemm_params);
  job.params = nullptr;
  return job;
}

double time_tool(const char *const *arguments, struct rusage *usage) {
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  const double start = seconds_now();
  require(wait_for_program(start_program(arguments, -1, nowhere, -1), usage) == 0, "kiln failed");
  const double seconds = seconds_now() - start;
  close(nowhere);
  return seconds;
}

double time_new_peer(const char *hiprtc, const peer_job *job) {
  const double start = seconds_now();
  peer raw = peer_start(hiprtc);
  peer_send(&raw, job);
  peer_receive(&raw);
  peer_stop(&raw);
  return seconds_now() - start;
}

const char *const route_names[] = {"tool", "C API", "drop-in"};

double time_route(route way, const char *hiprtc, const peer_job *job, struct rusage *usage) {
  if (way == ROUTE_API)
    return time_tool(KILN_LIST(KILN_BENCH_HIT, job->file, job->target, job->entry), usage);
  if (way == ROUTE_TOOL)
    return time_tool(KILN_LIST(KILN_TOOL, "compile", job->file, "--target", job->target, "-o",
                               "kiln.co", job->entry ? "--entry" : nullptr, job->entry),
                     usage);
  const double start = seconds_now();
  peer program = peer_start_under(KILN_LIST(KILN_TOOL, "exec", "--"), hiprtc);
  peer_send(&program, job);
  peer_receive(&program);
  peer_stop(&program);
  if (usage) *usage = program.usage;
  return seconds_now() - start;
}

double time_two_peers(const char *hiprtc, const peer_job *jobs, int count) {
  enum { PEERS = 2 };
  const double start = seconds_now();
  peer raw[PEERS];
  struct pollfd answers[PEERS];
  int sent = 0;
  for (int i = 0; i < PEERS; i++) {
    raw[i] = peer_start(hiprtc);
    answers[i] = (struct pollfd){.fd = fileno(raw[i].from), .events = POLLIN};
    peer_send(&raw[i], &jobs[sent++]);
  }
  for (int done = 0; done < count && poll(answers, PEERS, -1) > 0;)
    for (int i = 0; i < PEERS; i++) {
      if (!answers[i].revents) continue;
      peer_receive(&raw[i]);
      done++;
      if (sent < count) peer_send(&raw[i], &jobs[sent++]);
    }
  for (int i = 0; i < PEERS; i++) peer_stop(&raw[i]);
  return seconds_now() - start;
}

bool report(const char *what, double peer_seconds, double kiln_seconds, double target) {
  const double ratio = peer_seconds / kiln_seconds;
  printf("%-42s %9.2f %9.2f %6.2fx", what, 1e3 * peer_seconds, 1e3 * kiln_seconds, ratio);
  if (target > 0) printf(" %5.3gx%s", target, ratio >= target ? "" : "  MISSED");
  putchar('\n');
  fflush(stdout);
  return ratio >= target;
}

static void keep_two_cpus(void) {
  cpu_set_t cpus;
  require(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) >= 2,
          "two CPUs are needed");
  for (size_t cpu = CPU_SETSIZE - 1; CPU_COUNT(&cpus) > 2; cpu--) CPU_CLR(cpu, &cpus);
  require(sched_setaffinity(0, sizeof cpus, &cpus) == 0, "sched_setaffinity");
}

static bool wanted(const char *part) {
  const char *parts = getenv("KILN_BENCH");
  return !parts || strstr(parts, part);
}

int main(int argc, char **argv) {
  keep_two_cpus();
  work_folder = make_temporary_folder();
  require(chdir(work_folder) == 0, work_folder);
  // hipcc leaves folders there.
  setenv("TMPDIR", work_folder, 1);
  use_new_cache();
  const char *hiprtc = find_hiprtc(nullptr), *comgr_3 = argc > 1 ? find_hiprtc(argv[1]) : nullptr;
  require(hiprtc != nullptr, "no toolchain; run 'kiln doctor'");
  printf("%s\n%-42s %9s %9s %7s %6s\n", hiprtc, "", "peer ms", "kiln ms", "ratio", "target");
  // First, while this process is small: a child's peak memory starts from its parent's.
  bool met = !wanted("hit") || !comgr_3 || bench_hit(hiprtc, comgr_3);
  if (!comgr_3) puts("hit, new process: skipped; tools/toolchains installs its peer, COMgr 3");
  // On a miss COMgr's cache only costs the peer time.
  setenv("AMD_COMGR_CACHE", "0", 1);
  if (wanted("wide")) bench_wide(hiprtc);
  if (wanted("first")) met &= bench_first(hiprtc);
  if (wanted("languages")) met &= bench_languages();
  if (wanted("miss")) met &= bench_miss(hiprtc);
  if (wanted("standard")) met &= bench_standard();
  if (wanted("prewarm")) met &= bench_prewarm(hiprtc);
  if (wanted("batches")) met &= bench_batches(hiprtc);
  if (wanted("drop-in")) met &= bench_drop_in(hiprtc, comgr_3);
  if (wanted("pack")) met &= bench_pack();
  if (wanted("remote")) met &= bench_remote(hiprtc);
  remove_folder(work_folder);
  return !met;
}
