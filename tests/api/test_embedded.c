// Sources that the application carries.
#include "support/compiling.h"

static char value[] = "#pragma once\n#define VALUE 1000\n";
static const kiln_header files[] = {
    {"config/m.yaml", "targets: [gfx90a]\nkernels:\n  k:\n    source: ../src/k.hip\n    include: "
                      "[../inc, ../none]\n    options: [-include, forced.h]\n"
                      "  fill: {source: ../src/fill.cl, include: [../inc]}\n"},
    {"config/forced.h", "#define FORCED 0\n"},
    {"src/k.hip", "#include <deep/a.h>\n#include \"../inc/value.h\"\n#include <cstdint>\n#if "
                  "__has_include(\"none/../k.hip\") || __has_include(<deep>) || "
                  "FORCED\n#error\n#endif\n" STORE_VALUE},
    {"src/fill.cl", "#include <value.h>\nkernel void fill(global int *out) { *out = VALUE; }\n"},
    {"src/plain.s", ".include \"v.s\"\nv_mov_b32 v0, VALUE\n"},
    {"src/v.s", ".set VALUE, 1000\n"},
    {"inc/deep/a.h", "#include \"../value.h\"\n"},
    {"inc/value.h", value},
    {nullptr}};

static const kiln_request requests[] = {{sizeof(kiln_request), .kernel = "k"},
                                        {sizeof(kiln_request), .kernel = "fill"},
                                        {sizeof(kiln_request), .file = "src/plain.s"}};

static void build_pack_on_disk(void) {
  for (const kiln_header *file = files; file->name; file++)
    write_file(format("tree/%s", file->name), file->text);
  ck_assert_int_eq(
      RUN(KILN_TOOL, "prewarm", "tree/config/m.yaml", "--pack", "k.pack", "--cache", "builder")
          .status,
      0);
  ck_assert_int_eq(
      RUN(KILN_TOOL, "compile", "tree/src/plain.s", "-t", "gfx90a", "--cache", "builder").status,
      0);
  ck_assert_int_eq(RUN(KILN_TOOL, "export", "k.pack", "--cache", "builder").status, 0);
  remove_folder("tree");
}

START_TEST(they_compile_to_what_the_files_did_and_hit_their_pack) {
  build_pack_on_disk();
  for (int i = 0; i < LENGTH(requests); i++) {
    reopen(KILN_OPTIONS(.files = files, .manifest = "config/m.yaml", .packs = KILN_LIST("k.pack"),
                        .strict = true, .rocm = "/nowhere"));
    const kiln_code *packed = compiled(&requests[i]);
    ck_assert_int_eq(packed->origin, KILN_ORIGIN_PACK);
    for (int again = 0; again < 3; again++) ck_assert(same_bytes(packed, compiled(&requests[i])));
    reopen(KILN_OPTIONS(.files = files, .manifest = "config/m.yaml"));
    const kiln_code *made = compiled(&requests[i]);
    ck_assert(made->origin == KILN_ORIGIN_COMPILED && same_bytes(packed, made));
    ck_assert_str_eq(made->entry->key, packed->entry->key);
    ck_assert_int_eq(compiled(&requests[i])->origin, KILN_ORIGIN_MEMORY);
  }
  *strchr(value, '1') = '2';
  reopen(KILN_OPTIONS(.files = files, .manifest = "config/m.yaml", .packs = KILN_LIST("k.pack")));
  ck_assert(code_has_constant(compiled(&requests[1]), 2000));
}
END_TEST

START_TEST(mistakes_are_named) {
  kiln_error *error = nullptr;
  write_file("on_disk.hip", STORE_VALUE);
  reopen(KILN_OPTIONS(.files = files));
  assert_contains(REFUSED(KILN_ERROR_INPUT, .file = "on_disk.hip"),
                  "on_disk.hip is not among the embedded files");
  COMPILED(.file = format("%s/../on_disk.hip", getenv("TMPDIR")),
           .options = KILN_LIST("-include", "inc/value.h"));
  assert_contains(REFUSED(KILN_ERROR_COMPILE, .file = "src/fill.cl"), "src/fill.cl:1:");
  kiln_open(KILN_OPTIONS(.files = files, .manifest = "m.yaml"), &error);
  assert_error(&error, KILN_ERROR_INPUT, "m.yaml is not among");
  EACH_TEXT(name, "../a.h", "/a.h", "a//b.h", "") {
    kiln_open(KILN_OPTIONS(.files = KILN_HEADERS({*name, ""})), &error);
    assert_error(&error, KILN_ERROR_INPUT, "a relative path");
  }
  kiln_open(KILN_OPTIONS(.files = KILN_HEADERS({"a.h", "1"}, {"a.h", "2"})), &error);
  assert_error(&error, KILN_ERROR_INPUT, "twice");
}
END_TEST

void tests(TCase *all) {
  ADD(they_compile_to_what_the_files_did_and_hit_their_pack);
  ADD(mistakes_are_named);
}
