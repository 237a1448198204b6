#include "fuzz/targets.h"

#include "model/protocol.h"
#include "resolve/variants.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMBINATIONS_TRIED = 200 };

static void insist(bool holds) {
  if (!holds) abort();
}

// A refusal has to come with a message.
static bool conclude(bool accepted, kiln_error **error) {
  insist(accepted == !*error && (accepted || *kiln_error_text(*error)));
  kiln_error_clear(error);
  return accepted;
}

static bool go_on(void *user, strings params) {
  (void)user, (void)params;
  return true;
}

static void visit_small_kernels(const manifest *read) {
  EACH(kernel, read->kernels) {
    kiln_error *error = nullptr;
    const size_t count = variants_count_combinations(kernel, &error);
    if (count && count <= COMBINATIONS_TRIED) variants_visit(kernel, go_on, nullptr, &error);
    kiln_error_clear(&error);
  }
}

static bool run_manifest(bytes text) {
  arena memory = {};
  kiln_error *error = nullptr;
  const int fd = memfd_create("manifest", MFD_CLOEXEC);
  insist(write(fd, text.data, text.size) == (ssize_t)text.size);
  const manifest *read =
      manifest_read(&memory, arena_format(&memory, "/proc/self/fd/%d", fd), &error);
  if (read) visit_small_kernels(read);
  close(fd);
  arena_free(&memory);
  return conclude(read != nullptr, &error);
}

static void seed_manifest(buffer *out) {
  buffer_add_text(out,
                  "targets: &all [gfx90a, \"gfx1030\"]\nkernels:\n  k:\n    source: k.hip\n"
                  "    entry: \"k<{T}, {N}>\"\n    targets: *all\n    include: [inc]\n"
                  "    options: [-O2]\n    wave: 64\n    early_inline: if-needed\n    batch: 2\n"
                  "    params: {T: [float, double]}\n    tune: {N: [1, 2], B: 64}\n"
                  "    require: [\"N * B <= 64\"]\n    expect: {spills: 0, wave: 64}\n"
                  "    args: [\"const T x[n]\", int n = 1 << 4, float *y]\n"
                  "    block: [B, 1]\n    grid: (n + B - 1) / B\n    shared: 4 * B\n");
}

static bool run_expression(bytes text) {
  arena memory = {};
  kiln_error *error = nullptr;
  const char *params[] = {"A=3", "BIG=0x7fffffffffffffff", "SUM=1 + 2", "T=float"},
             *names[] = {"n"};
  const formula parsed = expression_parse(&memory, text.data,
                                          &(scope){{params, COUNT_OF(params)}, {names, 1}}, &error);
  int64_t value = 0;
  const bool ran = !error && expression_run(&parsed, (const int64_t[]){INT64_MIN}, &value, &error);
  arena_free(&memory);
  return conclude(ran, &error);
}

static void seed_expression(buffer *out) {
  buffer_add_text(out, "n < 0 && !(A % 2 == 0) ? (BIG >> 60) * SUM / -1 | 0x1Fu : ~010 ^ 1 << 2");
}

static bool run_target(bytes text) {
  kiln_error *error = nullptr;
  target parsed, again;
  const bool accepted = target_parse(text.data, &parsed, &error);
  if (accepted) insist(target_parse(parsed.id, &again, &error) && text_equal(parsed.id, again.id));
  return conclude(accepted, &error);
}

static void seed_target(buffer *out) { buffer_add_text(out, "GFX90a:xnack-:sramecc+"); }

// An entry's record, which holds its list of dependencies.
static bool run_record(bytes record) {
  entry *read = entry_from_record(record);
  if (!read) return false;
  job owner = {.source.name = "k.hip"};
  char real[PATH_MAX];
  PUSH(&owner.memory, owner.roots, (job_root){"/nowhere", "shown"});
  EACH(each, read->inputs) {
    job_real_path(&owner, each->path, real);
    job_show_paths(&owner, &owner.memory, each->path);
  }
  job_show_paths(nullptr, &owner.memory, read->log);
  entry_dialect(read);
  arena_free(&owner.memory);
  entry_release(read);
  return true;
}

static void seed_record(buffer *out) {
  input read[] = {{"/.kiln/0/a.h", INPUT_FILE},
                  {"/usr/include/b.h", INPUT_ABSENT},
                  {"/.kiln/1", INPUT_LISTING}};
  kiln_metadata kernel = {"k", "_Z1k", 64, .args = &(kiln_argument){"x", "by_value", 0, 4}, 1};
  const char *options[] = {"-O3"};
  codec io = codec_writer(out);
  entry_codec_record(&io, &(entry){.inputs = {read, COUNT_OF(read)},
                                   .log = "/.kiln/headers/a.h:1: warning",
                                   .options = {options, 1},
                                   .kernels = {&kernel, 1}});
}

// Either side may read the body as any kind of message.
static bool run_message(bytes body) {
  job request = {};
  codec io = codec_reader(body, &request.memory);
  greeting_codec(&io, &(greeting){});
  io = codec_reader(body, &request.memory);
  result_codec(&io, &(result){});
  io = codec_reader(body, &request.memory);
  targeted_code_codec(&io, &(targeted_code){});
  kiln_error *error = nullptr;
  failure_read(body, &error);
  conclude(false, &error);
  io = codec_reader(body, &request.memory);
  job_codec(&io, &request);
  const bool accepted = codec_finished(&io);
  arena_free(&request.memory);
  return accepted;
}

static void seed_message(buffer *out) {
  const char *macros[] = {"A=1"};
  source_file header = {"a.h", {"int a;", 6}};
  codec io = codec_writer(out);
  job_codec(&io, &(job){.target.id = "gfx90a:xnack-",
                        .source = header,
                        .headers = {&header, 1},
                        .macros = {macros, 1},
                        .roots = {&(job_root){"/src"}, 1}});
}

const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT] = {
    {"manifest", run_manifest, seed_manifest},
    {"expression", run_expression, seed_expression},
    {"target", run_target, seed_target},
    {"record", run_record, seed_record},
    {"message", run_message, seed_message}};
