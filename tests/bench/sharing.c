// Code that another machine compiled: from a pack beside loose files, and from the remote beside
// raw HIPRTC.
#include "bench/bench.h"
#include "support/server.h"

#include <stdlib.h>
#include <unistd.h>

enum { KERNELS = 1000, PACK_ROUNDS = 101, REMOTE_ROUNDS = 21 };

static bool write_loose(void *user, const kiln_progress *progress) {
  (void)user;
  if (!progress->code) return true;
  FILE *file = fopen(format("loose/%s.co", strchr(progress->params[0], '=') + 1), "we");
  require(file && fwrite(progress->code->data, progress->code->size, 1, file) == 1 &&
              fclose(file) == 0,
          "loose");
  return true;
}

static void build_pack(const char *text) {
  const char *values = "1";
  for (int i = 2; i <= KERNELS; i++) values = format("%s, %d", values, i);
  write_file("saxpy.hip", text);
  write_file("m.yaml",
             format("targets: [" BENCH_TARGET
                    "]\nkernels:\n  saxpy:\n    source: saxpy.hip\n    tune: {BLOCK: [%s]}\n",
                    values));
  write_file("loose/none", "");
  kiln *k = kiln_open(KILN_OPTIONS(.manifest = "m.yaml"), nullptr);
  require(kiln_prewarm(k, KILN_PREWARM(.on_progress = write_loose, .pack = "k.pack"), nullptr)
                  .compiled == KERNELS,
          "no pack");
  kiln_close(k);
}

static bool bench_one_pack(const char *text) {
  use_new_cache();
  build_pack(text);
  size_t size = 0;
  read_file("loose/1.co", &size);
  const char *count = format("%d", KERNELS),
             *what = format("pack, 1,000 of %zu kB, source in", size / 1000);
  double loose[PACK_ROUNDS], from_text[PACK_ROUNDS], by_name[PACK_ROUNDS];
  for (int round = 0; round < PACK_ROUNDS; round++) {
    loose[round] = time_tool(KILN_LIST(KILN_BENCH_LOOSE, count), nullptr);
    from_text[round] = time_tool(KILN_LIST(KILN_BENCH_PACK, count, "saxpy", text), nullptr);
    by_name[round] = time_tool(KILN_LIST(KILN_BENCH_PACK, count, "saxpy"), nullptr);
  }
  const bool met = report(format("%s memory", what), median(loose, PACK_ROUNDS),
                          median(from_text, PACK_ROUNDS), 1);
  return report(format("%s a file", what), median(loose, PACK_ROUNDS), median(by_name, PACK_ROUNDS),
                1) &&
         met;
}

// The smallest code that there is, and the same with a table that gives it a more usual size.
bool bench_pack(void) {
  const char *text = read_file(default_job("saxpy").file, nullptr);
  const bool met = bench_one_pack(text);
  return bench_one_pack(format("%s__device__ int table[7000] = {BLOCK};\n", text)) && met;
}

static double time_request(kiln *k, const peer_job *job, kiln_origin origin) {
  const double start = seconds_now();
  const kiln_code *code = kiln_compile(
      k, KILN_REQUEST(.file = job->file, .target = job->target, .params = job->params), nullptr);
  const double seconds = seconds_now() - start;
  require(code && code->origin == origin && !code->not_stored, "not the origin wanted");
  kiln_code_free(code);
  return seconds;
}

bool bench_remote(const char *hiprtc) {
  const server redis = start_redis(0, nullptr);
  use_remote("", redis.port);
  kiln *sender = kiln_open(KILN_OPTIONS(.cache_dir = "sender"), nullptr),
       *receiver = kiln_open(KILN_OPTIONS(.cache_dir = "receiver"), nullptr);
  peer raw = peer_start(hiprtc);
  peer_job job = default_job("saxpy");
  double loaded[REMOTE_ROUNDS], open_hit[REMOTE_ROUNDS], fresh[REMOTE_ROUNDS],
      tool_hit[REMOTE_ROUNDS];
  for (int round = 0; round < REMOTE_ROUNDS; round++) {
    job.params = KILN_LIST(format("BLOCK=%d", 64 + round));
    time_request(sender, &job, KILN_ORIGIN_COMPILED);
    peer_send(&raw, &job);
    loaded[round] = peer_receive(&raw);
    open_hit[round] = time_request(receiver, &job, KILN_ORIGIN_REMOTE);
    fresh[round] = time_new_peer(hiprtc, &job);
    tool_hit[round] = time_tool(KILN_LIST(KILN_TOOL, "compile", job.file, "-t", job.target, "-D",
                                          job.params[0], "--strict", "--cache", "tool"),
                                nullptr);
  }
  peer_stop(&raw);
  kiln_close(sender);
  kiln_close(receiver);
  stop_server(redis);
  unsetenv("KILN_REMOTE");
  const bool met = report("remote hit, open process", median(loaded, REMOTE_ROUNDS),
                          median(open_hit, REMOTE_ROUNDS), 50);
  return report("remote hit, new process", median(fresh, REMOTE_ROUNDS),
                median(tool_hit, REMOTE_ROUNDS), 0) &&
         met;
}
