// Sources as people save and name them, and text that must stay in its place.
#include "support/compiling.h"

#define MARK "\xEF\xBB\xBF"

static const struct {
  const char *name, *text, *header;
} sources[] = {
    {"k.hip",
     "#include \"sub dir/é.h\"\n#define TWICE \\\n  2\nextern \"C\" __global__ void k(int *out) { "
     "*out = VALUE + 0 * TWICE; }\n",
     "#define VALUE 0x1234567\n"},
    {"k.cl", "#include \"sub dir/é.h\"\nkernel void k(global int *out) { *out = VALUE; }\n",
     "#define VALUE 0x1234567\n"},
    {"k.s", ".include \"sub dir/é.h\"\n.text\ns_mov_b32 s0, VALUE\n", ".set VALUE, 0x1234567\n"}};

static const char *as_on_windows(const char *text) {
  const char *saved = MARK;
  for (; *text; text++) saved = format("%s%s%c", saved, *text == '\n' ? "\r" : "", *text);
  return saved;
}

START_TEST(line_ends_marks_spaces_and_accents_change_nothing) {
  const char *name = sources[_i].name, *saved = format("my café/%s", name);
  write_file(name, sources[_i].text);
  write_file("sub dir/é.h", sources[_i].header);
  write_file(saved, as_on_windows(sources[_i].text));
  write_file("my café/sub dir/é.h", as_on_windows(sources[_i].header));
  const kiln_code *clean = COMPILED(.file = name), *other = COMPILED(.file = saved);
  ck_assert(code_has_constant(clean, 0x1234567));
  ck_assert(same_bytes(clean, other));
  ck_assert_str_eq(other->log, "");
  write_file("my café/sub dir/é.h", "\nnonsense here;\n");
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .file = saved), "my café/sub dir/é.h:2:");
}
END_TEST

START_TEST(a_binary_file_keeps_bytes_that_look_like_a_mark) {
  write_file("k.s", ".include \"defs.inc\"\n.text\n.incbin \"data.bin\"\n");
  write_file("defs.inc", MARK ".set A, 1\n");
  write_file("data.bin", MARK "\x01");
  ck_assert(code_has_constant(COMPILED(.file = "k.s"), 0x01BFBBEF));
}
END_TEST

START_TEST(a_value_stays_inside_its_macro) {
  EACH_TEXT(param, "A=1\n#define B", "A=1 \\", "A=/* open", "A=R\"x(", "A=\"open")
    assert_contains(REFUSED(KILN_ERROR_INPUT, .text = STORE_VALUE, .params = KILN_LIST(*param)),
                    "the value of A");
  EACH_TEXT(param, "A=1 // note", "A=\"/*\"", "A=R\"x(\")x\"", "A='\"'", "A=1'000",
            "A=_Pragma(\"once\") }")
    ck_assert(code_has_constant(
        COMPILED(.text = STORE_VALUE, .params = KILN_LIST(*param, "VALUE=0x1234567")), 0x1234567));
}
END_TEST

START_TEST(a_headers_name_stays_inside_its_folder) {
  EACH_TEXT(name, "../escape.h", "a/../../escape.h", "/tmp/escape.h")
    assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .headers = KILN_HEADERS({*name, ""})),
                    "outside its folder");
  ck_assert(code_has_constant(
      COMPILED(.text = "#include <a/b/../c.h>\n" STORE_VALUE,
               .headers = KILN_HEADERS({"a/b/../c.h", "#define VALUE 0x1234567"})),
      0x1234567));
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(line_ends_marks_spaces_and_accents_change_nothing, sources);
  ADD(a_binary_file_keeps_bytes_that_look_like_a_mark);
  ADD(a_value_stays_inside_its_macro);
  ADD(a_headers_name_stays_inside_its_folder);
}
