// Tuning with the tool, against the stand-in runtime.
#include "support/modelled.h"
#include "support/tool.h"

static void use_model(const char *more) {
  write_model(more);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  setenv("KILN_CACHE_DIR", "cache", 1);
}

#define ON_STAND_IN(...)                                                                           \
  RUN("env", ("LD_PRELOAD=" KILN_STAND_IN), "ASAN_OPTIONS=verify_asan_link_order=0", KILN_TOOL,    \
      __VA_ARGS__)
#define TUNE(...) ON_STAND_IN("tune", "m.yaml", __VA_ARGS__)

// The winner takes 10 ms, and the default 15.
static void assert_runs_winner(bool expected) {
  const outcome ran = ON_STAND_IN("run", "m.yaml", "modelled");
  assert_contains(format("%s%s", ran.out, ran.err), expected ? "10000.0 us" : "15000.0 us");
}

START_TEST(it_reports_as_a_chart_json_and_csv) {
  use_model("[1, 2]\n    sizes: [{n: 100}, {n: 5000}]");
  const char *chart = TUNE(nullptr).out;
  assert_contains(chart, "   1  ########################    10000.0    1.50x");
  assert_contains(chart, "A=1 MODE=1  (default)");
  assert_contains(chart, "wrong: A=3 MODE=2: data[0] is");
  json_t *second = json_array_get(json_from(TUNE("--json"), 0), 1);
  ck_assert_str_eq(text_at(second, "size"), "n=5000");
  ck_assert_str_eq(
      text_at(json_object_get(json_array_get(json_object_get(second, "variants"), 0), "params"),
              "A"),
      "4");
  assert_contains(TUNE("--csv").out, "\"n=100\",\"A=2 MODE=1\",\"timed\",\"\",0.01,1.5,");
  ck_assert_int_eq(TUNE("nothing").status, 2);
  ck_assert_int_eq(TUNE("modelled", "--size", "m=1").status, 2);
}
END_TEST

START_TEST(a_variant_that_faults_aborts_or_hangs_costs_only_itself) {
  use_model("[1, 3, 4, 5]");
  const outcome ran = TUNE("--hang-timeout=2");
  ck_assert_int_eq(ran.status, 0);
  assert_contains(ran.out, "9 of 9 variants tried");
  assert_contains(ran.out, "faulted: A=3 MODE=3: ");
  assert_contains(ran.out, "faulted: A=3 MODE=4: it ended the process");
  assert_contains(ran.out, "faulted: A=3 MODE=5: a launch did not end in 2 s");
  assert_runs_winner(true);
}
END_TEST

START_TEST(results_outlast_their_entries_and_the_repair_of_the_cache) {
  use_model("[1]");
  assert_runs_winner(false);
  ck_assert_int_eq(TUNE(nullptr).status, 0);
  ck_assert_int_eq(KILN("remove", "--kernel", "modelled").status, 0);
  assert_runs_winner(true);
  RUN("sh", "-c", "rm -f cache/kiln.db-*; yes | head -c 9000 > cache/kiln.db");
  KILN("verify", "--repair");
  ck_assert_int_eq(KILN("verify").status, 0);
  assert_runs_winner(true);
}
END_TEST

START_TEST(winners_are_prewarmed_alone_and_travel_in_packs) {
  use_model("[1]");
  ck_assert_int_eq(TUNE("--size=n=100", "--size=n=5000").status, 0);
  ck_assert_int_eq(
      number_at(json_from(KILN("prewarm", "m.yaml", "--winners", "--pack", "w.pack", "--json"), 0),
                "total"),
      2);
  setenv("KILN_CACHE_DIR", "elsewhere", 1);
  assert_contains(ON_STAND_IN("run", "m.yaml", "modelled", "--pack", "w.pack", "--strict").out,
                  "10000.0 us");
  assert_runs_winner(false);
  ck_assert_int_eq(KILN("import", "w.pack").status, 0);
  assert_runs_winner(true);
}
END_TEST

START_TEST(a_variant_that_writes_past_its_buffer_is_wrong) {
  use_model("[1, 6]");
  assert_contains(TUNE(nullptr).out, "wrong: A=3 MODE=6: it writes past the end of data");
}
END_TEST

START_TEST(a_reference_that_proves_nothing_is_refused) {
  use_model("[1]");
  const outcome ran = ON_STAND_IN("tune", BUNDLED_MANIFEST, "saxpy", "--size=n=100");
  assert_contains(ran.err, "it changes no output");
  ck_assert_int_eq(ran.status, 2);
}
END_TEST

START_TEST(damaged_results_are_set_aside_and_a_narrow_search_keeps_the_rest) {
  use_model("[1]");
  write_file("cache/kiln.tuning", format("%5000s", "garbage"));
  assert_contains(TUNE(nullptr).err, "set aside");
  ck_assert_int_eq(TUNE("-DA=4", "--again").status, 0);
  assert_runs_winner(true);
}
END_TEST

START_TEST(stored_results_of_a_release_still_open) {
  use_model("[1]");
  RUN("mkdir", "cache");
  RUN("cp", INPUT("golden/version-1.tuning"), "cache/kiln.tuning");
  assert_runs_winner(true);
}
END_TEST

START_TEST(the_bundled_kernels_compile_for_their_targets) {
  ck_assert_int_eq(
      number_at(
          json_from(KILN("prewarm", SOURCE_PATH("config/tuning.yaml"), "--winners", "--json"), 0),
          "compiled"),
      10);
}
END_TEST

void tests(TCase *all) {
  ADD(it_reports_as_a_chart_json_and_csv);
  ADD(a_variant_that_faults_aborts_or_hangs_costs_only_itself);
  ADD(results_outlast_their_entries_and_the_repair_of_the_cache);
  ADD(winners_are_prewarmed_alone_and_travel_in_packs);
  ADD(a_variant_that_writes_past_its_buffer_is_wrong);
  ADD(a_reference_that_proves_nothing_is_refused);
  ADD(damaged_results_are_set_aside_and_a_narrow_search_keeps_the_rest);
  ADD(stored_results_of_a_release_still_open);
  ADD(the_bundled_kernels_compile_for_their_targets);
}
