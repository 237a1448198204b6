#include "support/tool.h"

#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <unistd.h>

static const char *counts_in(json_t *summary) {
  return format("%lld %lld %lld %lld", number_at(summary, "total"), number_at(summary, "compiled"),
                number_at(summary, "cached"), number_at(summary, "failed"));
}

static const char *const verbs[] = {"compile", "prewarm", "run",   "list",
                                    "show",    "diff",    "stats", "doctor"};

START_TEST(every_verb_has_help_and_answers_misuse_in_json) {
  const outcome help = KILN(verbs[_i], "--help");
  ck_assert_int_eq(help.status, 0);
  assert_contains(help.out, format("Usage: kiln %s", verbs[_i]));
  assert_contains(help.out, "--json");
  assert_contains(KILN("--help").out, verbs[_i]);
  assert_contains(text_at(json_from(KILN(verbs[_i], "--bogus", "--json"), 2), "error"), "--bogus");
}
END_TEST

static const struct {
  int status;
  const char *message, *arguments[7];
} failures[] = {
    {2, "unknown verb", {"compyle"}},
    {2, "FILE is missing", {"compile", "-t", "gfx90a"}},
    {2, "needs a --target", {"compile", SAXPY}},
    {2, "--help takes no value", {"list", "--help=yes"}},
    {2, "-o takes a file", {"compile", SAXPY, "-tgfx90a", "-o", "-"}},
    {2, "--target needs a value", {"compile", SAXPY, "--target"}},
    {2, "unknown option -O2; the compiler's options go after --", {"compile", SAXPY, "-O2"}},
    {2, "--wave takes 32 or 64", {"compile", SAXPY, "-tgfx90a", "--wave", "48"}},
    {2, "--timeout takes a number", {"compile", SAXPY, "-tgfx90a", "--timeout=2s"}},
    {2, "supports gfx", {"compile", SAXPY, "-tgfx9999"}},
    {2, "cannot read nowhere.hip", {"compile", "nowhere.hip", "-tgfx90a"}},
    {1, "typo.hip:2", {"compile", INPUT("typo.hip"), "-tgfx90a"}},
    {1, "cannot write no/where", {"compile", SAXPY, "-tgfx90a", "-o", "no/where"}},
    {1, "apt install", {"compile", SAXPY, "-tgfx90a", "--rocm", "."}},
    {2, "--jobs takes a whole number", {"prewarm", BUNDLED_MANIFEST, "-j0"}},
    {2, "supports gfx", {"prewarm", BUNDLED_MANIFEST, "--target", "gfx9999"}},
    {1, "/dev/null/cache", {"prewarm", BUNDLED_MANIFEST, "--cache", "/dev/null/cache"}},
    {1, "no entry", {"show", "abc"}}};

START_TEST(a_failure_has_its_status_and_cause) {
  const char *const *given = failures[_i].arguments;
  const outcome ran = KILN(given[0], given[1], given[2], given[3], given[4], given[5]);
  assert_contains(ran.err, failures[_i].message);
  ck_assert_int_eq(ran.status, failures[_i].status);
  ck_assert_str_eq(ran.out, "");
}
END_TEST

START_TEST(compile_list_show_and_stats_agree) {
  ck_assert_uint_eq(json_array_size(json_from(KILN("list", "--json"), 0)), 0);
  const char *const *compile =
      KILN_LIST(KILN_TOOL, "compile", SAXPY, "--target", "gfx1030", "-D", "BLOCK=64", "--wave",
                "64", "--cu-mode", "--early-inline", "-o", "first.co", "--json", "--", "-O2");
  json_t *first = json_from(run_program(compile), 0), *second = json_from(run_program(compile), 0);
  ck_assert_str_eq(text_at(first, "origin"), "compiled");
  ck_assert_str_eq(text_at(second, "origin"), "cache");
  EACH_TEXT(key, "origin", "used") json_object_set(second, *key, json_object_get(first, *key));
  ck_assert(json_equal(first, second));
  json_t *kernel = json_array_get(json_object_get(first, "kernels"), 0);
  ck_assert_str_eq(text_at(kernel, "symbol"), "saxpy");
  ck_assert(number_at(kernel, "wave_size") == 64 && number_at(kernel, "vgprs") &&
            number_at(kernel, "sgprs"));
  ck_assert(!number_at(kernel, "lds") && !number_at(kernel, "scratch") &&
            !number_at(kernel, "spills"));
  ck_assert_uint_eq(json_array_size(json_object_get(kernel, "args")), 4);

  json_t *listed = json_array_get(json_from(KILN("list", "--json"), 0), 0);
  const char *key = text_at(listed, "key");
  ck_assert_str_eq(key, text_at(first, "key"));
  ck_assert_str_eq(text_at(listed, "kernel"), "saxpy");
  ck_assert_str_eq(text_at(json_object_get(listed, "params"), "BLOCK"), "64");
  ck_assert_int_eq(number_at(listed, "size"), number_at(first, "size"));
  assert_contains(KILN("list").out, format("%.12s  saxpy   gfx1030", key));

  assert_contains(KILN("show", format("%.4s", key), "-o", "shown.co").out,
                  "-amdgpu-function-calls=false -mwavefrontsize64 -mcumode -O2");
  ck_assert_int_eq(RUN("cmp", "first.co", "shown.co").status, 0);
  ck_assert_str_eq(text_at(json_from(KILN("show", key, "--json"), 0), "target"), "gfx1030");
  ck_assert_int_eq(number_at(json_from(KILN("stats", "--json"), 0), "code_bytes"),
                   number_at(first, "size"));
  assert_contains(KILN("stats").out, "1 for gfx1030");
}
END_TEST

START_TEST(a_hit_loads_no_compiler_and_starts_no_program) {
  ck_assert_int_eq(KILN("compile", SAXPY, "-t", "gfx90a").status, 0);
  setenv("LD_DEBUG", "files", 1);
  setenv("KILN_LOG", "info", 1);
  const outcome hit = KILN("compile", SAXPY, "-t", "gfx90a");
  assert_contains(hit.out, "cached");
  assert_contains(hit.err, "libc.so");
  for (const char *const *sign =
           KILN_LIST("comgr.so", "hiprtc.so", "amdhip64", "LLVM", "started a worker");
       *sign; sign++)
    assert_lacks(hit.err, *sign);
}
END_TEST

START_TEST(output_never_overwrites_a_source) {
  write_file("k.hip", "// mine\n");
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx90a", "-o", "./k.hip").status, 2);
  ck_assert_str_eq(read_file("k.hip", nullptr), "// mine\n");
}
END_TEST

START_TEST(users_text_stays_text) {
  write_file("\xe9'.hip", "\n");
  ck_assert_int_eq(KILN("compile", "\xe9'.hip", "-t", "gfx90a", "-D", "S=\"%s\xc2\x9b'\"").status,
                   0);
  assert_contains(KILN("list").out, "S=\"%s\\xc2\\x9b'\"");
  json_t *listed = json_array_get(json_from(KILN("list", "--json"), 0), 0);
  ck_assert_str_eq(text_at(listed, "kernel"), "?'");
  ck_assert_str_eq(text_at(json_object_get(listed, "params"), "S"), "\"%s\xc2\x9b'\"");
  assert_contains(KILN("show", "\033[2J").err, "'\\x1b[2J' is not a key");
}
END_TEST

static void write_sweep(const char *values) {
  write_file("src/k.hip", STORE_VALUE);
  write_file("m.yaml", format("targets: [gfx90a, gfx1030]\nkernels:\n  k:\n    source: src/k.hip\n "
                              "   params:\n      VALUE: [%s]\n",
                              values));
}

START_TEST(prewarm_goes_on_past_a_failed_variant) {
  write_sweep("1000, nonsense, 1001");
  ck_assert_str_eq(counts_in(json_from(KILN("prewarm", "m.yaml", "--dry-run", "--json"), 0)),
                   "6 0 0 0");
  const outcome first = KILN("prewarm", "m.yaml", "--json");
  json_t *summary = json_from(first, 1);
  ck_assert_str_eq(counts_in(summary), "6 4 0 2");
  assert_contains(first.err, "failed: k gfx1030 VALUE=nonsense");
  assert_lacks(first.err, "\r");
  assert_contains(text_at(json_array_get(json_object_get(summary, "failures"), 0), "log"),
                  "src/k.hip:1");
  ck_assert_str_eq(
      counts_in(json_from(KILN("prewarm", "m.yaml", "-t", "gfx90a", "-t", "gfx908", "--json"), 1)),
      "6 2 2 2");
  assert_contains(KILN("compile", "src/k.hip", "-t", "gfx1030", "-DVALUE=1001").out, "cached");
}
END_TEST

START_TEST(prewarm_finds_mistakes_before_it_compiles) {
  write_sweep("1");
  ck_assert_int_eq(unlink("src/k.hip"), 0);
  assert_contains(text_at(json_from(KILN("prewarm", "m.yaml", "--json"), 2), "error"),
                  "m.yaml:4: cannot read");
  write_file("m.yaml", "kernels:\n  k: {source: m.yaml}\n");
  assert_contains(KILN("prewarm", "m.yaml").err, "m.yaml:2: kernel 'k' has no targets");
  write_file("m.yaml", "kernels:\n  k:\n    source: m.yaml\n    targets: [gfx9999]\n");
  assert_contains(KILN("prewarm", "m.yaml").err, "m.yaml:4: unknown target 'gfx9999'");
}
END_TEST

START_TEST(prewarm_shows_time_left_on_a_terminal_and_resumes_after_ctrl_c) {
  int terminal = -1, screen = -1;
  ck_assert_int_eq(openpty(&terminal, &screen, nullptr, nullptr, nullptr), 0);
  const int out = open("out", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const pid_t tool = start_program(
      KILN_LIST(KILN_TOOL, "prewarm", BUNDLED_MANIFEST, "-j1", "--json"), -1, out, screen);
  close(screen);
  char seen[1 << 16] = "";
  for (size_t size = 0; !strstr(seen, "[#");) {
    const ssize_t got = read(terminal, seen + size, sizeof seen - size - 1);
    ck_assert_int_gt(got, 0);
    size += (size_t)got;
  }
  kill(tool, SIGINT);
  ck_assert_int_eq(wait_for_program(tool, nullptr), 128 + SIGINT);
  assert_contains(seen, "/110, ? left");
  assert_contains(seen, " left\033[K\r[#");
  assert_no_worker_or_file_left();
  json_t *stopped = json_from((outcome){0, read_file("out", nullptr), ""}, 0);
  json_t *rest = json_from(KILN("prewarm", BUNDLED_MANIFEST, "--dry-run", "--json"), 0);
  ck_assert(json_is_true(json_object_get(stopped, "interrupted")));
  ck_assert(number_at(stopped, "compiled") > 0 &&
            number_at(rest, "cached") >= number_at(stopped, "compiled"));
}
END_TEST

START_TEST(doctor_reports_what_it_finds) {
  json_t *report = json_from(KILN("doctor", "--json"), 0);
  ck_assert_uint_eq(strlen(text_at(json_object_get(report, "toolchain"), "identity")), 32);
  assert_contains(KILN("doctor").out, "gfx90a");
  const outcome without = KILN("doctor", "--rocm", ".");
  ck_assert_int_eq(without.status, 1);
  assert_contains(without.out, "apt install");
  write_file("broken/lib/libhiprtc.so.6", "");
  write_file("broken/lib/libamd_comgr.so.2", "");
  assert_contains(KILN("doctor", "--rocm", "broken").out, "cannot load");
}
END_TEST

START_TEST(an_output_is_the_whole_code_or_empty) {
  size_t size = 0;
  write_file("k.co", format("%0100000d", 0));
  json_t *code = json_from(KILN("compile", SAXPY, "-t", "gfx90a", "-o", "k.co", "--json"), 0);
  read_file("k.co", &size);
  ck_assert_uint_eq(size, (size_t)number_at(code, "size"));
  const outcome cut =
      RUN("sh", "-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" compile \"$1\" -t gfx90a -o k.co",
          KILN_TOOL, SAXPY);
  assert_contains(cut.err, "cannot write k.co");
  read_file("k.co", &size);
  ck_assert_uint_eq(size, 0);
  ck_assert_int_eq(KILN("compile", SAXPY, "-t", "gfx90a", "-o", "/dev/stdout").status, 2);
}
END_TEST

void tests(TCase *all) {
  ADD(an_output_is_the_whole_code_or_empty);
  ADD_FOR_EACH(every_verb_has_help_and_answers_misuse_in_json, verbs);
  ADD_FOR_EACH(a_failure_has_its_status_and_cause, failures);
  ADD(compile_list_show_and_stats_agree);
  ADD(a_hit_loads_no_compiler_and_starts_no_program);
  ADD(output_never_overwrites_a_source);
  ADD(users_text_stays_text);
  ADD(prewarm_goes_on_past_a_failed_variant);
  ADD(prewarm_finds_mistakes_before_it_compiles);
  ADD(prewarm_shows_time_left_on_a_terminal_and_resumes_after_ctrl_c);
  ADD(doctor_reports_what_it_finds);
}
