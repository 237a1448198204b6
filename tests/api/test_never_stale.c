// Random edits and requests, with each answer compared to a compile that has no cache to draw on.
#include "support/compiling.h"

#include <unistd.h>

enum { STEPS = 70, VALUES = 3 };

static const struct {
  const char *file, *start, *include, *define, *end;
} languages[] = {
    {"k.hip", "#if __has_include(<extra.h>)\n#define X 64\n#else\n#define X 0\n#endif\n",
     "#include", "#define %s %u\n",
     "extern \"C\" __global__ void k(int *o) { o[0] = A; o[1] = B; o[2] = P + Q + X + %u; }\n"},
    {"k.cl", "#if __has_include(<extra.h>)\n#define X 64\n#else\n#define X 0\n#endif\n", "#include",
     "#define %s %u\n",
     "kernel void k(global int *o) { o[0] = A; o[1] = B; o[2] = P + Q + X + %u; }\n"},
    {"k.s", "", ".include", ".set %s, %u\n",
     "v_mov_b32 v0, A\nv_mov_b32 v1, B\nv_mov_b32 v2, P + Q + %u\n"}};

static const char *const folders[] = {"src", "first", "second"};
static int language;
static const char *tree = "tree";

static const char *path_in(const char *folder, const char *name) {
  return format("%s/%s/%s", tree, folder, name);
}

// With the same size and, if it was there, the same time.
static void rewrite(const char *path, const char *text) {
  const bool existed = RUN("cp", "-p", path, "before").status == 0;
  write_file(path, text);
  if (existed) RUN("touch", "-r", "before", path);
}

static void write_header(const char *folder, bool is_a) {
  const char *text =
      format(languages[language].define, is_a ? "A" : "B", 1000 + random_below(VALUES));
  rewrite(path_in(folder, is_a ? "a.h" : "b.h"),
          is_a ? format("%s%s \"b.h\"\n", text, languages[language].include) : text);
}

static void write_source(void) {
  rewrite(path_in("src", languages[language].file),
          format("%s%s \"a.h\"\n%s", languages[language].start, languages[language].include,
                 format(languages[language].end, 1000 + random_below(2))));
}

static void edit(void) {
  const char *moved = format("%s+", tree);
  switch (random_below(10)) {
  case 0:
  case 1:
    write_header(folders[random_below(3)], random_below(2));
    break;
  case 2:
  case 3:
    unlink(path_in(folders[random_below(2)], random_below(2) ? "a.h" : "b.h"));
    break;
  case 4:
    if (unlink(path_in("first", "extra.h")) != 0) write_file(path_in("first", "extra.h"), "");
    break;
  case 5:
    write_source();
    break;
  case 6:
    ck_assert_int_eq(rename(tree, moved), 0);
    tree = moved;
    break;
  case 7:
    reopen(nullptr);
    break;
  default:
    RUN("touch", path_in("second", "a.h"));
  }
}

// Returns whether it hit.
static bool ask_and_compare(kiln *uncached) {
  const char *p = format("P=%u", random_below(4) ? 1 : 2);
  const bool swapped = random_below(2);
  const kiln_request *request =
      KILN_REQUEST(.file = path_in("src", languages[language].file), .target = "gfx90a",
                   .params = KILN_LIST(swapped ? "Q=5" : p, swapped ? p : "Q=5"),
                   .include = KILN_LIST(format("%s/first", tree), format("%s/second", tree)));
  kiln_remove(uncached, KILN_FILTER(.target = "gfx90a"), nullptr);
  const kiln_code *expected = kiln_compile(uncached, request, nullptr), *answer = compiled(request);
  ck_assert(expected && expected->origin == KILN_ORIGIN_COMPILED);
  ck_assert(same_bytes(expected, answer) && same_bytes(expected, compiled(request)));
  ck_assert_str_eq(expected->entry->key, answer->entry->key);
  kiln_code_free(expected);
  return answer->origin != KILN_ORIGIN_COMPILED;
}

static void plant(int in_language) {
  language = in_language;
  write_source();
  write_header("second", true);
  write_header("second", false);
  write_file(path_in("first", "unread.h"), "");
}

START_TEST(every_answer_is_that_of_an_uncached_compile) {
  kiln *uncached = kiln_open(KILN_OPTIONS(.cache_dir = "emptied"), nullptr);
  int hits = 0;
  plant(_i);
  for (int step = 0; step < STEPS; step++) {
    hits += ask_and_compare(uncached);
    edit();
  }
  ck_assert(hits > STEPS / 4 && hits < STEPS - 5);
  kiln_close(uncached);
}
END_TEST

// Only files that have not changed for a while are trusted to their stat results, and only then
// does a request that was asked before skip being resolved.
START_TEST(so_is_the_first_after_a_change_to_files_long_at_rest) {
  static const char *const changes[] = {
      "cp -p second/b.h t && sed s/1000/2000/ t > second/b.h && touch -r t second/b.h",
      "cp -p src/k.hip t && sed 's/= B/= 2000/' t > src/k.hip && touch -r t src/k.hip",
      "cp other/b.h first",
      "mv second gone && mv other second",
      "rm link && ln -s other link",
      "true"};
  for (int i = 0; i < LENGTH(changes); i++) {
    write_file(format("%d/src/k.hip", i),
               "#include <b.h>\n__global__ void k(int *o) { *o = B; }\n");
    write_file(format("%d/second/b.h", i), "#define B 1000\n");
    write_file(format("%d/other/b.h", i), "#define B 2000\n");
    RUN("sh", "-c", "cd \"$0\" && mkdir first && ln -s second link", format("%d", i));
  }
  RUN("sh", "-c", "cp -a 0 elsewhere && cp 0/other/b.h elsewhere/second");
  sleep(4);
  const kiln_request *request =
      KILN_REQUEST(.file = "src/k.hip", .include = KILN_LIST("first", "link"));
  for (int i = 0; i < LENGTH(changes); i++) {
    ck_assert_int_eq(chdir(format("%s%d", i ? "../" : "", i)), 0);
    for (int again = 0; again < 3; again++) ck_assert(code_has_constant(compiled(request), 1000));
    ck_assert_msg(compiled(request) == compiled(request), "no shortcut");
    ck_assert_int_eq(RUN("sh", "-c", changes[i]).status, 0);
    if (i == LENGTH(changes) - 1) ck_assert_int_eq(chdir("../elsewhere"), 0);
    ck_assert_msg(code_has_constant(compiled(request), 2000), "stale after: %s", changes[i]);
  }
}
END_TEST

START_TEST(text_that_is_changed_in_place_misses) {
  char *text = format("#include <v.h>\n" STORE_VALUE),
       *header = format("#define VALUE (P + 1000)\n"), *param = format("P=0");
  const kiln_request *request = KILN_REQUEST(.text = text, .headers = KILN_HEADERS({"v.h", header}),
                                             .params = KILN_LIST(param));
  char *const digits[] = {param + 2, strchr(header, ')') - 1};
  for (unsigned i = 0; i < 3; i++) {
    for (int again = 0; again < 3; again++)
      ck_assert(code_has_constant(compiled(request), 1000 + i));
    if (i < 2) ++*digits[i];
  }
  *strstr(text, " VALUE") = '~';
  ck_assert(code_has_constant(compiled(request), ~1002U));
  setenv("SOURCE_DATE_EPOCH", "1", 1);
  ck_assert_int_eq(compiled(request)->origin, KILN_ORIGIN_COMPILED);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(every_answer_is_that_of_an_uncached_compile, languages);
  ADD(so_is_the_first_after_a_change_to_files_long_at_rest);
  ADD(text_that_is_changed_in_place_misses);
}
