#include "support/tool.h"

#include <sys/stat.h>
#include <unistd.h>

#define REPLAY(status, ...) json_from(KILN("replay", "--json", __VA_ARGS__), status)

static const kiln_request requests[] = {
    {.file = "src/k.hip", .include = KILN_LIST("include/deep")},
    {.file = "src/k.hip",
     .include = KILN_LIST("include/deep"),
     .wave = 64,
     .options = KILN_LIST("-O2", "-include", "src/forced.h")},
    {.file = "src/k.hip",
     .options = KILN_LIST("-Iinclude/deep"),
     .compiler = KILN_COMPILER_COMGR,
     .early_inline = KILN_INLINE_IF_NEEDED},
    {.text = "#include \"m/v.h\"\ntemplate <int N> __global__ void k(int *p) { *p = V + N + P; }\n",
     .name = "a/b.hip",
     .headers = KILN_HEADERS({"m/v.h", "#define V 1\n"}),
     .params = KILN_LIST("P=1", "N=2"),
     .entries = KILN_LIST("k<{N}>"),
     .cu_mode = KILN_CU_MODE_OFF},
    {.file = SOURCE_PATH("kernels-src/leaky_relu.cl")},
    {.file = INPUT("std_headers.hip")}};

static void write_sources(void) {
  write_file("src/k.hip",
             "#include \"near.h\"\n#include <sub/far.h>\n#include \"../include/deep/sub/far.h\"\n"
             "#if __has_include(<sub/absent.h>)\n#error\n#endif\n" STORE_VALUE);
  write_file("src/near.h", "#define NEAR 1\n");
  write_file("src/forced.h", "\n");
  write_file("include/deep/sub/far.h",
             "#pragma once\n#include \"../../above.h\"\nstruct once {};\n");
  write_file("include/above.h", "#define VALUE (NEAR + 1000)\n");
}

static const kiln_code *compiled_for(const kiln_request *request, const char *target) {
  kiln_request sized = *request;
  sized.struct_size = sizeof sized;
  sized.target = target;
  return compiled(&sized);
}

START_TEST(the_request_then_hits_for_the_new_target_with_the_same_code) {
  write_sources();
  const char *const *order =
      _i % 2 ? KILN_LIST("gfx90a", "gfx1030") : KILN_LIST("gfx1030", "gfx90a");
  compiled_for(&requests[_i], order[0]);
  ck_assert(rename("src", "gone") == 0 && rename("include", "gone too") == 0);
  ck_assert_int_eq(number_at(REPLAY(0, "--target", order[1]), "compiled"), 1);
  ck_assert(rename("gone", "src") == 0 && rename("gone too", "include") == 0);
  const kiln_code *replayed = compiled_for(&requests[_i], order[1]);
  ck_assert_int_eq(replayed->origin, KILN_ORIGIN_DISK);
  reopen(KILN_OPTIONS(.cache_dir = "other"));
  const kiln_code *direct = compiled_for(&requests[_i], order[1]);
  ck_assert(same_bytes(replayed, direct));
  ck_assert_str_eq(joined(replayed->entry->params), joined(direct->entry->params));
  assert_lacks(RUN("ls", "tmp").out, "replay");
  if (_i < 4)
    ck_assert_int_eq(number_at(REPLAY(0, "--target", "gfx1031", "--dry-run"), "total"), 1);
}
END_TEST

START_TEST(each_target_gets_its_own_rules) {
  write_file("rules.yaml",
             "gfx9*:\n  options: [-DVALUE=1009]\ngfx10*:\n  options: [-DVALUE=1010]\n  wave: 64\n");
  setenv("KILN_TARGET_RULES", "rules.yaml", 1);
  COMPILED(.text = STORE_VALUE, .options = KILN_LIST("-O2"));
  REPLAY(0, "-t", "gfx1030");
  const kiln_code *code =
      COMPILED(.text = STORE_VALUE, .options = KILN_LIST("-O2"), .target = "gfx1030");
  ck_assert(code->origin == KILN_ORIGIN_DISK && code_has_constant(code, 1010));
}
END_TEST

START_TEST(entries_of_another_toolchain_are_made_for_this_one) {
  const char *key = COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1000"))->entry->key;
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1001"));
  ck_assert_int_eq(number_at(REPLAY(0, key), "cached"), 1);
  // An upgrade shows in the variable that says where the toolchain is.
  setenv("ROCM_PATH", "/upgraded", 1);
  ck_assert_uint_eq(json_array_size(json_object_get(REPLAY(0, "--dry-run"), "missing")), 2);
  ck_assert_int_eq(number_at(REPLAY(0, "-D", "VALUE=1001", "--from-target", "gfx9*"), "compiled"),
                   1);
  ck_assert_int_eq(COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1001"))->origin,
                   KILN_ORIGIN_DISK);
}
END_TEST

START_TEST(one_failure_does_not_stop_the_rest) {
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"), .target = "gfx1030", .wave = 32);
  COMPILED(.text = "#ifdef __gfx908__\n#error not here\n#endif\n");
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=2"));
  const outcome ran = KILN("replay", "-t", "gfx908", "--json");
  json_t *counts = json_from(ran, 1);
  ck_assert(number_at(counts, "failed") == 2 && number_at(counts, "compiled") == 1);
  assert_contains(ran.err, "not here");
  assert_contains(ran.err, "has only wave64");
  ck_assert_int_eq(KILN("replay", "-t", "gfx9999").status, 2);
  assert_contains(KILN("replay", "-k", "absent").err, "no entry is chosen");
}
END_TEST

START_TEST(the_options_of_others_run_only_from_a_pack_that_is_named) {
  COMPILED(.text = STORE_VALUE, .params = KILN_LIST("VALUE=1"));
  ck_assert(!KILN("export", "full.pack", "--sources").status &&
            !KILN("export", "bare.pack").status);
  ck_assert_int_eq(chmod("cache/kiln.db", 0666), 0);
  assert_contains(KILN("replay").err, "is not yours alone");

  setenv("KILN_CACHE_DIR", "second", 1);
  setenv("KILN_PACKS", "full.pack", 1);
  ck_assert_int_eq(KILN("import", "full.pack").status, 0);
  const outcome refused_them = KILN("replay", "-t", "gfx908");
  ck_assert_int_eq(refused_them.status, 1);
  assert_contains(refused_them.err, "imported are left out");
  assert_contains(KILN("replay", "-t", "gfx906", "--from", "bare.pack").err,
                  "sources are not stored");
  assert_contains(KILN("replay", "--from", "bare.pack").err, "gfx90a");
  ck_assert_int_eq(number_at(REPLAY(0, "-t", "gfx908", "--from", "full.pack"), "compiled"), 1);
}
END_TEST

START_TEST(the_date_is_the_applications_but_not_a_packs) {
  write_file("k.hip", "#define VALUE 1\n" STORE_VALUE);
  setenv("SOURCE_DATE_EPOCH", "1", 1);
  ck_assert(!KILN("compile", "k.hip", "-t", "gfx90a").status &&
            !KILN("export", "dated.pack", "--sources").status);
  unsetenv("SOURCE_DATE_EPOCH");
  REPLAY(0, "-t", "gfx906");
  REPLAY(0, "-t", "gfx908", "--from", "dated.pack");
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx908", "--strict").status, 0);
  setenv("SOURCE_DATE_EPOCH", "1", 1);
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx906", "--strict").status, 0);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(the_request_then_hits_for_the_new_target_with_the_same_code, requests);
  ADD(each_target_gets_its_own_rules);
  ADD(entries_of_another_toolchain_are_made_for_this_one);
  ADD(the_date_is_the_applications_but_not_a_packs);
  ADD(one_failure_does_not_stop_the_rest);
  ADD(the_options_of_others_run_only_from_a_pack_that_is_named);
}
