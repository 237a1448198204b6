// Runs the manual's commands, reads its manifests and compiles its C. A block that cannot run here
// has a comment above it that says what covers it.
#include "support/tool.h"

#include <libgen.h>

static const char *const pages[] = {
    "README.md",      "docs/getting-started.md", "docs/library.md",  "docs/manifest.md",
    "docs/tool.md",   "docs/cache.md",           "docs/packs.md",    "docs/clusters.md",
    "docs/tuning.md", "docs/drop-in.md",         "docs/building.md", "docs/toolchains.md"};

// What the examples take for granted.
static const char furnish[] =
    "ln -s " KILN_SOURCE_DIR "/kernels-src " KILN_SOURCE_DIR "/examples " KILN_SOURCE_DIR
    "/include .\n"
    "ln -s " KILN_BUILD_DIR " build; cp -r " KILN_SOURCE_DIR "/config .; mkdir parts\n"
    "cp kernels-src/saxpy.hip config; cp kernels-src/gemm.hip kernels-src/tile.h .\n"
    "printf '#!/bin/sh\\n' > application; chmod +x application\n"
    "kiln prewarm kernels.yaml -t gfx90a --pack shipped.pack --sources\n";

static const char manifest[] =
    "targets: [gfx90a]\nkernels:\n  gemm:\n    source: gemm.hip\n"
    "    entry: 'gemm<{T}, {TILE}>'\n    params: {T: float}\n    tune: {TILE: [32, 64]}\n";

// Without a GPU, these two can show only that their usage is right.
static const char shell_start[] =
    "kiln() { command kiln \"$@\" || case $?$1 in 1run | 1tune) ;; *) return 1 ;; esac; }\n";

static const char c_start[] =
    "#include <kiln/kiln.h>\n#include <stdio.h>\n"
    "extern kiln *k; extern kiln_error *err; extern const kiln_header kernel_files[];\n"
    "extern const char *source, *header; extern float *a, *b, *c, *expected; extern int m, n, "
    "depth;\n";

static void assert_worked(outcome ran, const char *block) {
  ck_assert_msg(ran.status == 0, "%.600s\ngave %d: %.1200s", block, ran.status, ran.err);
}

static void run_commands(const char *commands) {
  assert_worked(RUN("sh", "-ec", format("%s%s", shell_start, commands)), commands);
}

static void read_yaml(const char *block) {
  static const char *earlier = "";
  const bool is_rules = strncmp(block, "gfx", 3) == 0;
  // An indented block goes on with the manifest before it.
  if (!is_rules) earlier = format("%s%s", *block == ' ' ? earlier : "", block);
  write_file("config/example.yaml", is_rules ? block : earlier);
  assert_worked(is_rules
                    ? KILN("why", SAXPY, "-t", "gfx90a", "--target-rules", "config/example.yaml")
                    : KILN("prewarm", "config/example.yaml", "-t", "gfx90a", "--dry-run"),
                block);
}

static void compile_c(const char *block) {
  write_file("kernel_files.h", "\n");
  write_file("example.c", strstr(block, "main(")
                              ? block
                              : format("%svoid example(void) {\n%s}\n", c_start, block));
  assert_worked(
      RUN(KILN_C_COMPILER, "-std=c23", "-Werror", "-fsyntax-only", "-Iinclude", "example.c"),
      block);
}

static bool try_block(const char *kind, const char *block) {
  if (strcmp(kind, "sh") == 0)
    run_commands(block);
  else if (strcmp(kind, "console") == 0)
    run_commands(format("%.*s\n", (int)strcspn(block + 2, "\n"), block + 2));
  else if (strcmp(kind, "yaml") == 0)
    read_yaml(block);
  else if (strcmp(kind, "c") == 0)
    compile_c(block);
  else
    return false;
  return true;
}

START_TEST(a_pages_examples_work) {
  setenv("PATH", format("%s:%s", dirname(format(KILN_TOOL)), getenv("PATH")), 1);
  setenv("HOME", dirname(format("%s", getenv("TMPDIR"))), 1);
  setenv("SLURM_ARRAY_TASK_ID", "1", 1);
  // Nothing is to be tuned on a GPU that this machine happens to have.
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  setenv("HIP_VISIBLE_DEVICES", "-1", 1);
  unsetenv("KILN_CACHE_DIR");
  unsetenv("XDG_CACHE_HOME");
  write_file("kernels.yaml", manifest);
  run_commands(furnish);
  int blocks = 0;
  for (const char *at = read_file(format(KILN_SOURCE_DIR "/%s", pages[_i]), nullptr);
       (at = strstr(at, "\n```"));) {
    const char *start = strchr(at + 1, '\n') + 1, *end = strstr(start - 1, "\n```");
    const bool is_covered_elsewhere = at[-1] == '>';
    blocks += is_covered_elsewhere || try_block(format("%.*s", (int)(start - at - 5), at + 4),
                                                format("%.*s\n", (int)(end - start), start));
    at = end + 4;
  }
  ck_assert_int_gt(blocks, 0);
}
END_TEST

const char *what_else_is_missing(void) {
  return RUN("sh", "-c", "command -v sqlite3").status ? "sqlite3 is not installed" : nullptr;
}

void tests(TCase *all) { ADD_FOR_EACH(a_pages_examples_work, pages); }
