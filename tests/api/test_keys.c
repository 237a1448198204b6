// A hit is never stale, and what does not matter does not miss.
#include "support/compiling.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HIT, MISS };

static void assert_answer_at(const kiln_request *request, int kind, uint32_t value, int line) {
  const kiln_code *code = compiled(request);
  ck_assert_msg(code_has_constant(code, value), "line %d: the code is stale", line);
  ck_assert_msg((code->origin == KILN_ORIGIN_COMPILED) == kind, "line %d: origin %d", line,
                code->origin);
}
#define assert_answer(request, kind, value) assert_answer_at(request, kind, value, __LINE__)

static const struct {
  const char *file, *text, *header;
} languages[] = {{"src/k.hip", "#include \"sub/value.h\"\n" STORE_VALUE, "#define VALUE "},
                 {"src/k.cl",
                  "#include \"sub/value.h\"\nkernel void k(global int *out) { *out = VALUE; }\n",
                  "#define VALUE "},
                 {"src/k.s", ".include \"sub/value.h\"\nv_mov_b32 v0, VALUE\n", ".set VALUE, "}};

static void write_value(int language, const char *folder, int value) {
  write_file(format("%s/sub/value.h", folder), format("%s%d\n", languages[language].header, value));
}

START_TEST(headers_count_by_content_and_by_absence) {
  const kiln_request *request =
      KILN_REQUEST(.file = languages[_i].file, .include = KILN_LIST("first", "second"));
  write_file(languages[_i].file, languages[_i].text);
  write_value(_i, "second", 1000);
  assert_answer(request, MISS, 1000);
  ck_assert_str_eq(compiled(request)->files[0], "second/sub/value.h");
  write_value(_i, "second", 1000);
  write_file("second/unrelated.h", "");
  assert_answer(request, HIT, 1000);

  RUN("cp", "-p", "second/sub/value.h", "before");
  write_value(_i, "second", 2000);
  RUN("touch", "-r", "before", "second/sub/value.h");
  assert_answer(request, MISS, 2000);
  write_value(_i, "second", 1000);
  assert_answer(request, HIT, 1000);

  reopen(nullptr);
  write_value(_i, "first", 3000);
  assert_answer(request, MISS, 3000);
  write_value(_i, "src", 4000);
  assert_answer(request, MISS, 4000);
}
END_TEST

START_TEST(a_moved_tree_hits_without_a_worker) {
  write_file("old/src/k.hip", "#include \"../value.h\"\n" STORE_VALUE);
  write_file("old/value.h", "#define VALUE 1000\n");
  assert_answer(KILN_REQUEST(.file = "old/src/k.hip"), MISS, 1000);
  ck_assert(rename("old", "new") == 0 && chdir("new/src") == 0);
  reopen(nullptr);
  assert_answer(KILN_REQUEST(.file = "k.hip"), HIT, 1000);
  ck_assert_uint_eq(stats().workers_started, 0);
}
END_TEST

START_TEST(has_include_counts) {
  const kiln_request *request = KILN_REQUEST(.file = "k.hip");
  write_file("k.hip", "#if __has_include(\"extra.h\")\n#define VALUE 2000\n#else\n#define VALUE "
                      "1000\n#endif\n" STORE_VALUE);
  ck_assert_int_eq(mkdir("extra.h", 0700), 0);
  assert_answer(request, MISS, 1000);
  ck_assert_int_eq(rmdir("extra.h"), 0);
  write_file("extra.h", "");
  assert_answer(request, MISS, 2000);
  ck_assert_int_eq(unlink("extra.h"), 0);
  assert_answer(request, MISS, 1000);
}
END_TEST

START_TEST(roots_that_were_one_folder_may_be_two) {
  const char *text = "#if __has_include(<extra.h>)\n#define VALUE 2000\n#else\n#define VALUE "
                     "1000\n#endif\n" STORE_VALUE;
  write_file("a/other.h", "");
  write_file("b/extra.h", "");
  assert_answer(KILN_REQUEST(.text = text, .include = KILN_LIST("a", "a")), MISS, 1000);
  assert_answer(KILN_REQUEST(.text = text, .include = KILN_LIST("a", "b")), MISS, 2000);
}
END_TEST

START_TEST(which_paths_are_one_file_counts) {
  const kiln_request *request = KILN_REQUEST(.file = "k.hip");
  write_file("a/once.h", "#pragma once\n#ifdef VALUE\n#undef VALUE\n#define VALUE "
                         "2000\n#else\n#define VALUE 1000\n#endif\n");
  write_file("a/back.h", "#include \"../k.hip\"\n");
  write_file("k.hip", "#pragma once\n#include \"a/back.h\"\n#include \"a/once.h\"\n#include "
                      "\"link.h\"\n" STORE_VALUE);
  ck_assert_int_eq(symlink("a/once.h", "link.h"), 0);
  assert_answer(request, MISS, 1000);
  assert_answer(request, HIT, 1000);
  ck_assert_int_eq(RUN("cp", "--remove-destination", "a/once.h", "link.h").status, 0);
  assert_answer(request, MISS, 2000);
}
END_TEST

START_TEST(files_named_in_other_ways_count) {
  write_file("absolute.hip",
             format("#include \"%s/../inc/value.h\"\n" STORE_VALUE, getenv("TMPDIR")));
  const char *searching = "#include <value.h>\n" STORE_VALUE;
  const kiln_request *requests[] = {
      KILN_REQUEST(.text = STORE_VALUE, .options = KILN_LIST("-include", "inc/value.h")),
      KILN_REQUEST(.text = searching, .options = KILN_LIST("-isystem", "inc")),
      KILN_REQUEST(.file = "absolute.hip"), KILN_REQUEST(.text = searching)};
  if (_i == 3) setenv("CPATH", "nowhere:inc", 1);
  write_file("inc/value.h", "#define VALUE 1000\n");
  assert_answer(requests[_i], MISS, 1000);
  assert_answer(requests[_i], HIT, 1000);
  write_file("inc/value.h", "#define VALUE 2000\n");
  assert_answer(requests[_i], MISS, 2000);
}
END_TEST

START_TEST(an_edit_during_the_compile_is_not_filed_under_the_old_content) {
  // The compiler blocks on the pipe after it has read value.h.
  write_file(languages[_i].file,
             format("%s%cinclude \"../pause\"\n", languages[_i].text, *languages[_i].text));
  write_value(_i, "src", 1000);
  ck_assert_int_eq(mkfifo("pause", 0600), 0);
  kiln_task *task = kiln_compile_async(
      handle(), KILN_REQUEST(.file = languages[_i].file, .target = "gfx90a"), nullptr);
  FILE *pause = fopen("pause", "we");
  require(pause, "pause");
  write_value(_i, "src", 2000);
  fclose(pause);
  const kiln_code *code = kiln_task_wait(task, nullptr);
  assert_contains(code->not_stored, "value.h changed during the compile");
  ck_assert_uint_eq(stats().entries, 0);
  kiln_code_free(code);
}
END_TEST

START_TEST(a_file_that_inline_assembly_reads_counts) {
  const char *body = format("int v; __asm__ volatile(\".include \\\"%s/../v.inc\\\"\\n v_mov_b32 "
                            "%%0, VALUE\" : \"=v\"(v)); *o = v;",
                            getenv("TMPDIR"));
  const kiln_request *request =
      KILN_REQUEST(.name = _i ? "k.hip" : "k.cl",
                   .dialect = _i == 2 ? KILN_DIALECT_STANDARD : KILN_DIALECT_AUTO,
                   .text = format(_i ? "__global__ void k(int *o) { %s }"
                                     : "kernel void k(global int *o) { %s }",
                                  body));
  write_file("v.inc", ".set VALUE, 1000\n");
  assert_answer(request, MISS, 1000);
  assert_answer(request, HIT, 1000);
  write_file("v.inc", ".set VALUE, 2000\n");
  assert_answer(request, MISS, 2000);
}
END_TEST

START_TEST(an_edit_voids_only_the_entries_that_read_the_header) {
  const kiln_request *requests[] = {KILN_REQUEST(.file = "a.hip"), KILN_REQUEST(.file = "b.hip")};
  EACH_TEXT(name, "a", "b") {
    write_file(format("%s.hip", *name), format("#include \"%s.h\"\n" STORE_VALUE, *name));
    write_file(format("%s.h", *name), "#define VALUE 1000\n");
    assert_answer(requests[**name - 'a'], MISS, 1000);
  }
  write_file("a.h", "#define VALUE 2000\n");
  assert_answer(requests[0], MISS, 2000);
  assert_answer(requests[1], HIT, 1000);
}
END_TEST

START_TEST(a_variable_set_later_reaches_a_new_worker) {
  const kiln_request *request = KILN_REQUEST(.text = "#include <value.h>\n" STORE_VALUE);
  write_file("a/value.h", "#define VALUE 1000\n");
  write_file("b/value.h", "#define VALUE 2000\n");
  setenv("CPATH", "a", 1);
  assert_answer(request, MISS, 1000);
  unsetenv("CPATH");
  setenv("CPLUS_INCLUDE_PATH", "b", 1);
  assert_answer(request, MISS, 2000);
}
END_TEST

// A toolchain of links to the real one, but for a copy of its smallest library.
static const char *make_own_toolchain(void) {
  const char *real = dirname(format("%s", hiprtc_path));
  const char *script =
      "mkdir own && ln -s \"$0\"/*.so* own && cd own && for f in libhiprtc-builtins.so*; do"
      "  rm \"$f\" && cp -L \"$0/$f\" \"$f\"; done";
  ck_assert_int_eq(RUN("sh", "-c", script, real).status, 0);
  return format("own/libhiprtc-builtins%s", strstr(strrchr(hiprtc_path, '/'), ".so"));
}

START_TEST(a_toolchain_is_its_content) {
  const kiln_request *first = KILN_REQUEST(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1000"));
  const kiln_request *second = KILN_REQUEST(.text = STORE_VALUE, .params = KILN_LIST("VALUE=2000"));
  const char *library = make_own_toolchain();
  const char *identity = compiled(first)->entry->toolchain;
  reopen(KILN_OPTIONS(.rocm = "own", .workers = 1));
  for (int again = 0; again < 3; again++) assert_answer(first, HIT, 1000);

  ck_assert_int_eq(RUN("sh", "-c", "echo changed >> \"$0\"; sleep 0.01", library).status, 0);
  assert_answer(first, MISS, 1000);
  ck_assert_uint_eq(stats().own_usage.misses[KILN_CAUSE_TOOLCHAIN], 1);
  ck_assert_str_ne(compiled(second)->entry->toolchain, identity);
  ck_assert_uint_eq(stats().workers_started, 2);
  reopen(KILN_OPTIONS(.rocm = "own"));
  assert_answer(second, HIT, 2000);
  // With no toolchain at all there is no newer code to be had.
  ck_assert_int_eq(RUN("sh", "-c", "rm -r own; sleep 0.01").status, 0);
  assert_answer(first, HIT, 1000);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(headers_count_by_content_and_by_absence, languages);
  ADD(a_moved_tree_hits_without_a_worker);
  ADD(has_include_counts);
  ADD(which_paths_are_one_file_counts);
  ADD(roots_that_were_one_folder_may_be_two);
  tcase_add_loop_test(all, files_named_in_other_ways_count, 0, 4);
  ADD_FOR_EACH(an_edit_during_the_compile_is_not_filed_under_the_old_content, languages);
  ADD(a_variable_set_later_reaches_a_new_worker);
  ADD(an_edit_voids_only_the_entries_that_read_the_header);
  tcase_add_loop_test(all, a_file_that_inline_assembly_reads_counts, 0, 3);
  ADD(a_toolchain_is_its_content);
}
