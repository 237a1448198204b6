// show and diff, and what compile and prewarm say of slow code.
#include "support/tool.h"

#define SOURCE "#include \"value.h\"\n#warning mind this\n" STORE_VALUE

static const char *key_of(const char *value, const char *param) {
  write_file("k.hip", SOURCE);
  write_file("inc/value.h", format("#define VALUE %s\n", value));
  return text_at(json_from(KILN("compile", "k.hip", "-tgfx90a", "-Iinc", "-D", param, "--json"), 0),
                 "key");
}

START_TEST(show_gives_an_entry_as_it_was_compiled) {
  const char *key = key_of("0x1234567", "SIZE=4");
  remove("k.hip");
  remove_folder("inc");
  const char *details = KILN("show", key).out;
  EACH_TEXT(part, "SIZE=4", "hiprtc", "value.h", "VGPRs", "8 of 8 waves", "global_buffer")
    assert_contains(details, *part);
  ck_assert_str_eq(KILN("show", key, "--source").out, SOURCE);
  assert_contains(KILN("show", key, "--log").out, "k.hip:2:2: warning: mind this");
  const char *listing = KILN("show", key, "--disassembly").out;
  EACH_TEXT(part, "k:\n", "0x1234567", "s_endpgm") assert_contains(listing, *part);

  json_t *shown = json_from(KILN("show", key, "--source", "--disassembly", "--json"), 0);
  ck_assert_str_eq(text_at(shown, "source"), SOURCE);
  ck_assert_str_eq(text_at(shown, "disassembly"), listing);
  assert_contains(text_at(json_array_get(json_object_get(shown, "headers"), 0), "text"),
                  "0x1234567");
  json_t *kernel = json_array_get(json_object_get(shown, "kernels"), 0);
  ck_assert_int_eq(number_at(json_object_get(kernel, "occupancy"), "waves"), 8);
}
END_TEST

START_TEST(assembly_is_disassembled_too) {
  const char *key = text_at(json_from(KILN("compile", SOURCE_PATH("kernels-src/fill.s"), "-tgfx90a",
                                           "-DBLOCK=64", "--json"),
                                      0),
                            "key");
  assert_contains(KILN("show", key, "--disassembly").out, "s_endpgm");
}
END_TEST

START_TEST(diff_marks_what_differs) {
  const char *a = key_of("1", "SIZE=4"), *b = key_of("2", "SIZE=8");
  const char *table = KILN("diff", a, b).out;
  EACH_TEXT(part, "* parameter SIZE", "* header value.h", "\n  source ", "\n  vgprs ",
            "objects differ")
    assert_contains(table, *part);
  assert_lacks(KILN("diff", a, a).out, "*");
  json_t *result = json_from(KILN("diff", a, b, "--json"), 0);
  ck_assert_str_eq(text_at(json_object_get(result, "b"), "key"), b);
  ck_assert(json_is_false(json_object_get(result, "same_code")));
  assert_contains(text_at(json_from(KILN("diff", a, "ffffffffffff", "--json"), 1), "error"),
                  "no entry");
}
END_TEST

START_TEST(spills_are_mentioned_unasked_and_can_fail_a_variant) {
  write_file("m.yaml", format("targets: gfx1030\nkernels:\n  crowded:\n    source: %s\n    params: "
                              "{COUNT: [4, 64], LIMIT: 24}\n",
                              INPUT("spills.hip")));
  const outcome warmed = KILN("prewarm", "m.yaml");
  assert_contains(warmed.err, "spills: crowded gfx1030 COUNT=64");
  assert_lacks(warmed.err, "COUNT=4");
  assert_contains(
      KILN("compile", INPUT("spills.hip"), "-tgfx1030", "-DCOUNT=64", "-DLIMIT=24", "--json").err,
      "spills in crowded");
  ck_assert_int_eq(KILN("compile", INPUT("spills.hip"), "-tgfx1030", "-DCOUNT=64", "-DLIMIT=24",
                        "--expect", "spills=0")
                       .status,
                   1);
  write_file("m.yaml",
             format("%s    expect: {spills: 0, wave: 32}\n", read_file("m.yaml", nullptr)));
  ck_assert_int_eq(number_at(json_from(KILN("prewarm", "m.yaml", "--json"), 1), "failed"), 1);
}
END_TEST

void tests(TCase *all) {
  ADD(show_gives_an_entry_as_it_was_compiled);
  ADD(assembly_is_disassembled_too);
  ADD(diff_marks_what_differs);
  ADD(spills_are_mentioned_unasked_and_can_fail_a_variant);
}
