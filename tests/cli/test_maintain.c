// why, stats, list's filters, prune, remove and verify.
#include "support/tool.h"

#define REQUEST(...) "k.hip", "-I", "first", "-I", "second", "--json", __VA_ARGS__
#define USUAL "-t", "gfx90a", "-D", "N=1"

// "CAUSE: cause name was now; ...", with hashes as #.
static const char *explained(outcome ran) {
  json_t *answer = json_from(ran, 0), *each = nullptr;
  if (json_is_true(json_object_get(answer, "hit"))) return "hit";
  const char *text = format("%s:", text_at(answer, "cause"));
  size_t index = 0;
  json_array_foreach(json_object_get(answer, "differences"), index, each) {
    EACH_TEXT(field, "cause", "name", "was", "now") {
      const char *value = json_string_value(json_object_get(each, *field));
      text = format("%s %s", text,
                    !value                                    ? "-"
                    : strspn(value, "0123456789abcdef") >= 12 ? "#"
                                                              : value);
    }
    text = format("%s;", text);
  }
  return text;
}
#define assert_why(expected, ...)                                                                  \
  ck_assert_str_eq(explained(KILN("why", REQUEST(__VA_ARGS__))), expected)

START_TEST(why_names_what_differs) {
  write_file("k.hip", "#include <v.h>\n" STORE_VALUE);
  write_file("second/v.h", "#define VALUE N\n");
  assert_why("new:", USUAL);
  KILN("compile", REQUEST(USUAL));
  KILN("compile", REQUEST("-t", "gfx1030", "-D", "N=7", "-D", "M=7"));
  assert_why("hit", USUAL);
  assert_why("parameter: parameter N 1 2;", "-t", "gfx90a", "-D", "N=2");
  assert_why("parameter: parameter M 7 -;", "-t", "gfx1030", "-D", "N=7");
  assert_why("target: target  gfx90a gfx90a:xnack+;", "-t", "gfx90a:xnack+", "-D", "N=1");
  assert_why("option: option dialect auto hiprtc; option -O1 - given;", USUAL, "--dialect",
             "hiprtc", "--", "-O1");
  assert_why("option: option -Ithird - given;", USUAL, "-I", "third");
  setenv("SOURCE_DATE_EPOCH", "5", 1);
  assert_why("environment: environment SOURCE_DATE_EPOCH - 5;", USUAL);
  unsetenv("SOURCE_DATE_EPOCH");
  write_file("second/v.h", "#define VALUE -N\n");
  assert_why("header: header second/v.h # #;", USUAL);
  write_file("first/v.h", "");
  assert_contains(KILN("why", "k.hip", "-Ifirst", "-Isecond", USUAL).out,
                  "header first/v.h: is new");
  RUN("rm", "first/v.h");
  KILN("compile", REQUEST(USUAL));
  write_file("k.hip", "#include <v.h>\n\n" STORE_VALUE);
  assert_why("source: source k.hip # #;", USUAL);
  KILN("compile", REQUEST(USUAL));
  KILN("compile", REQUEST(USUAL));
  query_cache("UPDATE entries SET checksum = 1");
  assert_why("fault:", USUAL);

  json_t *all = json_from(KILN("stats", "--json"), 0), *misses = json_object_get(all, "misses");
  ck_assert(number_at(all, "hits") == 1 &&
            json_real_value(json_object_get(all, "saved_seconds")) > 0);
  EACH_TEXT(cause, "new", "parameter", "header", "source")
    ck_assert_int_eq(number_at(misses, *cause), 1);

  assert_contains(KILN("stats").out, "1 (20.0%), which saved");
  query_cache("UPDATE entries SET record = x'ff'");
  assert_why("fault:", USUAL);
  KILN("compile", REQUEST(USUAL));
  ck_assert_int_eq(
      number_at(json_object_get(json_from(KILN("stats", "--json"), 0), "misses"), "fault"), 1);
  RUN("truncate", "-s", "20000", "cache/kiln.db");
  assert_why("fault:", USUAL);
  assert_lacks(RUN("ls", "cache").out, "damaged");
  RUN("truncate", "-s", "0", "cache/kiln.db");
  assert_contains(KILN("compile", REQUEST(USUAL)).err, "was empty");
}
END_TEST

START_TEST(why_takes_a_manifests_kernel) {
  KILN("compile", "saxpy", "--manifest", BUNDLED_MANIFEST, "-t", "gfx90a");
  assert_contains(KILN("why", "saxpy", "--manifest", BUNDLED_MANIFEST, "-t", "gfx90a").out,
                  "hit: ");
  assert_contains(
      KILN("why", "saxpy", "--manifest", BUNDLED_MANIFEST, "-t", "gfx90a", "-D", "BLOCK=512").out,
      ", is now 512");
}
END_TEST

// The entries are told apart by N. That of 9 is a month old, and that of 100 was made then too.
static void fill(void) {
  write_file("small.s", "v_mov_b32 v0, N\n");
  write_file("large.s", ".fill 10000 + N, 4, 0\n");
  KILN("compile", "large.s", "-t", "gfx90a", "-D", "N=100");
  KILN("compile", "small.s", "-t", "gfx90a:xnack-", "-D", "N=9", "-D", "M=2");
  KILN("compile", "large.s", "-t", "gfx1030", "-D", "N=20");
  query_cache("UPDATE entries SET created = created - 2600000 WHERE id < 3; UPDATE uses SET used = "
              "used - 2600000000000 WHERE id < 3");
  KILN("compile", "large.s", "-t", "gfx90a", "-D", "N=100");
}

static const char *numbers_in(outcome ran) {
  const char *text = "";
  json_t *each = nullptr, *all = json_from(ran, 0);
  size_t index = 0;
  json_array_foreach(all, index, each) text =
      format("%s%s%s", text, index ? " " : "", text_at(json_object_get(each, "params"), "N"));
  return text;
}
#define assert_listed(expected, ...)                                                               \
  ck_assert_str_eq(numbers_in(KILN("list", "--json", __VA_ARGS__)), expected)

START_TEST(list_filters_and_sorts) {
  fill();
  assert_listed("100 20", "--kernel", "l*");
  assert_listed("100 9", "--target", "GFX90A");
  assert_listed("9", "--target", "gfx90a:xnack-");
  assert_listed("", "--target", "gfx90");
  assert_listed("9", "-D", "M");
  assert_listed("20", "-D", "N=20");
  assert_listed("100 9", "--older-than", "4w");
  assert_listed("20", "--newer-than", "1.5h");
  assert_listed("9", "--unused-for", "30d");
  assert_listed("100 20", "--larger-than", "30K");
  assert_listed("9", "--smaller-than", "30kB");
  assert_listed("", "--toolchain", "00000000");
  assert_listed("20 9 100", "--reverse");
  assert_listed("9 20 100", "--sort", "used");
  assert_listed("9 20 100", "--sort", "param:N");
  assert_listed("100 20", "--sort", "size", "-r", "-n", "2");
  assert_listed("100 20 9", "--sort", "kernel");
  assert_listed("100 9 20", "--sort", "target");
  assert_contains(KILN("list", "-k", "none").out, "No entry matches");
  EACH_TEXT(mistake, "--older-than=30", "--larger-than=1X", "--sort=colour", "--toolchain=rocm",
            "--target=90a", "-D=1")
    ck_assert_msg(KILN("list", *mistake).status == 2, "%s", *mistake);
}
END_TEST

START_TEST(remove_and_prune_delete_what_is_chosen) {
  fill();
  ck_assert(KILN("remove").status == 2 && KILN("remove", "").status == 2 &&
            KILN("remove", "0123456789").status == 1);
  ck_assert_int_eq(number_at(json_from(KILN("prune", "--json"), 0), "entries"), 0);
  const json_int_t size = number_at(json_from(KILN("stats", "--json"), 0), "file_bytes");
  ck_assert_int_gt(number_at(json_from(KILN("prune", "--json", "-k", "large", "--max-size",
                                            format("%lld", size - 1)),
                                       0),
                             "bytes"),
                   0);
  assert_listed("100 9", "--sort=age");
  KILN("prune", "--unused-for", "30d");
  assert_listed("100", "--sort=age");
  json_t *last = json_from(KILN("compile", SAXPY, "-t", "gfx90a", "--json"), 0);
  assert_contains(KILN("remove", text_at(last, "key")).out, "1 entry and 0 preludes");
  assert_contains(KILN("remove", "--toolchain", text_at(last, "toolchain")).out,
                  "1 entry and 1 prelude");
  ck_assert_int_eq(query_cache("SELECT (SELECT count(*) FROM blobs) + count(*) FROM uses"), 0);
  ck_assert_int_lt(number_at(json_from(KILN("stats", "--json"), 0), "file_bytes"), 200000);
}
END_TEST

START_TEST(verify_reports_and_repairs) {
  fill();
  assert_contains(KILN("verify").out, "3 entries and 0 preludes are intact");
  query_cache("UPDATE blobs SET data = 'x' WHERE data = CAST('v_mov_b32 v0, N\n' AS BLOB)");
  ck_assert_uint_eq(
      json_array_size(json_object_get(json_from(KILN("verify", "--json"), 1), "problems")), 1);
  assert_contains(KILN("verify", "--repair").out, "(small): one of its sources is missing");
  ck_assert_int_eq(number_at(json_from(KILN("verify", "--json"), 0), "entries"), 2);
}
END_TEST

START_TEST(a_prewarm_that_does_not_fit_says_so) {
  write_file("k.s", ".fill 30000 + N, 4, 0\n.globl k\nk:\n");
  setenv("KILN_CACHE_LIMIT", "1M", 1);
  for (int i = 0; i < 8; i++) KILN("compile", "k.s", "-t", "gfx90a", "-D", format("N=%d", i));
  write_file("m.yaml", "kernels:\n  k:\n    source: k.hip\n    tune: {N: [1, 2, 3]}\n");
  write_file(
      "k.hip",
      "__device__ int table[30000] = {N};\n__global__ void k(int *o) { *o = table[*o]++; }\n");
  assert_contains(KILN("prewarm", "m.yaml", "-t", "gfx90a").err, "at its size limit");
  ck_assert_int_le(number_at(json_from(KILN("stats", "--json"), 0), "file_bytes"), 1 << 20);
  setenv("KILN_CACHE_LIMIT", "lots", 1);
  assert_contains(KILN("stats").err, "KILN_CACHE_LIMIT is 'lots'");
}
END_TEST

void tests(TCase *all) {
  ADD(why_names_what_differs);
  ADD(why_takes_a_manifests_kernel);
  ADD(list_filters_and_sorts);
  ADD(remove_and_prune_delete_what_is_chosen);
  ADD(verify_reports_and_repairs);
  ADD(a_prewarm_that_does_not_fit_says_so);
}
