#include "support/tool.h"

#include <sys/stat.h>
#include <unistd.h>

#define SCALE(...) "scale", "--manifest", "tree/m.yaml", "-t", "gfx90a", "--json", __VA_ARGS__

// 2 variants of scale and 10 of family, in batches of 3, 2, 3 and 2.
static void write_tree(const char *folder) {
  write_file(format("%s/m.yaml", folder),
             "targets: [gfx90a]\nkernels:\n  scale:\n    source: scale.hip\n    include: [inc]\n   "
             " params: {N: [1000, 2000]}\n"
             "  family:\n    source: family.hip\n    entry: f<{N}>\n    batch: 3\n    tune: {N: "
             "[1, 2, 3, 4, 5], M: [1, 2]}\n");
  write_file(format("%s/inc/v.h", folder), "#define VALUE N\n");
  write_file(format("%s/scale.hip", folder),
             "#include <v.h>\n// a trade secret\n__global__ void scale(int *o) { *o = VALUE; }\n");
  write_file(format("%s/family.hip", folder),
             "template <int N> __global__ void f(int *o) { *o = N * M; }\n");
}

static void build_pack(void) {
  write_tree("tree");
  json_from(KILN("prewarm", "tree/m.yaml", "--pack", "k.pack", "--cache", "builder", "--json"), 0);
}

static void assert_same_file(const char *a, const char *b) {
  ck_assert_msg(RUN("cmp", a, b).status == 0, "%s and %s differ", a, b);
}

static const char *origin_of(outcome ran) { return text_at(json_from(ran, 0), "origin"); }

START_TEST(the_same_inputs_give_the_same_bytes) {
  struct stat before, after;
  build_pack();
  write_tree("other/place");
  sleep(1);
  setenv("MALLOC_PERTURB_", "85", 1);
  KILN("prewarm", "other/place/m.yaml", "--pack", "again.pack", "-j1");
  assert_same_file("k.pack", "again.pack");
  KILN("export", "exported.pack");
  assert_same_file("k.pack", "exported.pack");
  ck_assert_int_eq(stat("k.pack", &before), 0);
  KILN("prewarm", "tree/m.yaml", "--pack", "k.pack", "-j4");
  ck_assert(stat("k.pack", &after) == 0 && after.st_ino == before.st_ino);
  ck_assert_str_eq(RUN("sh", "-c", "ls k.pack*").out, "k.pack\n");
}
END_TEST

START_TEST(shards_are_disjoint_and_balanced_and_merge_into_the_whole) {
  json_int_t sum = 0;
  build_pack();
  for (int i = 1; i <= 3; i++) {
    json_t *counts = json_from(KILN("prewarm", "tree/m.yaml", "--shard", format("%d/3", i),
                                    "--pack", format("%d.pack", i), "--json"),
                               0);
    const json_int_t total = number_at(counts, "total");
    ck_assert(total >= 3 && total <= 6 && number_at(counts, "compiled") == total);
    sum += total;
  }
  ck_assert_int_eq(sum, 12);
  KILN("import", "3.pack", "1.pack", "--into", "merged.pack");
  assert_contains(KILN("import", "1.pack", "--into", "merged.pack").out, "Added 0 entries");
  KILN("import", "2.pack", "--into", "merged.pack");
  assert_same_file("k.pack", "merged.pack");
  for (int i = 1; i <= 7; i++) {
    const json_int_t total = number_at(json_from(KILN("prewarm", BUNDLED_MANIFEST, "--shard",
                                                      format("%d/7", i), "--dry-run", "--json"),
                                                 0),
                                       "total");
    ck_assert(total == 110 / 7 || total == 110 / 7 + 1);
  }
  ck_assert_int_eq(number_at(json_from(KILN("prewarm", "tree/m.yaml", "--shard", "99/99", "--pack",
                                            "empty.pack", "--json"),
                                       0),
                             "total"),
                   0);
  assert_contains(KILN("list", "--pack", "empty.pack").out, "empty");
  EACH_TEXT(shard, "0/3", "4/3", "1", "1/0", "-1/3", "1/3x", "1/99999999999")
    ck_assert_msg(KILN("prewarm", "tree/m.yaml", "--shard", *shard).status == 2, "%s", *shard);
}
END_TEST

START_TEST(it_hits_elsewhere_with_the_same_toolchain_or_none_but_not_for_changed_sources) {
  setenv("SOURCE_DATE_EPOCH", "1", 1);
  build_pack();
  unsetenv("SOURCE_DATE_EPOCH");
  setenv("CPATH", "/modules/include", 1);
  RUN("sh", "-c", "mkdir moved && mv tree k.pack moved && chmod a-w moved/k.pack");
  ck_assert_int_eq(chdir("moved"), 0);
  setenv("KILN_PACKS", ":k.pack:", 1);
  if (_i) setenv("KILN_ROCM", "/nowhere", 1);
  if (_i) setenv("KILN_CACHE_DIR", "/dev/null/none", 1);
  ck_assert_str_eq(origin_of(KILN("compile", SCALE("-D", "N=2000"))), "pack");
  ck_assert_str_eq(origin_of(KILN("compile", "tree/family.hip", "-t", "gfx90a", "--entry", "f<4>",
                                  "-D", "M=2", "--strict", "--json")),
                   "pack");
  assert_contains(text_at(json_from(KILN("why", SCALE("--strict")), 0), "pack"), "k.pack");
  assert_contains(KILN("doctor").out, "12 of its 12 entries can serve");
  ck_assert_int_eq(KILN("doctor").status, 0);
  EACH_TEXT(change, "tree/inc/v.h", "tree/scale.hip") {
    RUN("sh", "-c", "echo >> \"$0\"", *change);
    setenv("KILN_STRICT", "1", 1);
    assert_contains(text_at(json_from(KILN("compile", SCALE("-D", "N=1000")), 1), "error"),
                    format("strict mode forbids compiling it (cause: %s)",
                           strstr(*change, ".hip") ? "source" : "header"));
    assert_contains(KILN("why", "scale", "--manifest", "tree/m.yaml", "-t", "gfx90a").out,
                    format("%s: was", strrchr(*change, '/') + 1));
    setenv("KILN_STRICT", "0", 1);
    ck_assert_int_eq(KILN("compile", SCALE("-D", "N=1000")).status, _i);
  }
}
END_TEST

START_TEST(it_serves_another_user_from_a_folder_that_they_cannot_write) {
  build_pack();
  RUN("chmod", "-R", "a+rX", ".");
  RUN("chmod", "a+rx", "..");
  reopen(KILN_OPTIONS(.packs = KILN_LIST("k.pack"), .manifest = "tree/m.yaml", .rocm = "/nowhere"));
  ck_assert_int_eq(setresuid(65534, 65534, 0), 0);
  ck_assert_int_eq(COMPILED(.kernel = "scale")->origin, KILN_ORIGIN_PACK);
  ck_assert_int_eq(setresuid(0, 0, 0), 0);
}
END_TEST

START_TEST(system_headers_are_needed_only_with_a_toolchain) {
  const char *header = format("%s/../elsewhere.h", getenv("TMPDIR"));
  write_file(header, "#define VALUE 1\n");
  write_file("k.hip", format("#include <cstdint>\n#include \"%s\"\n" STORE_VALUE, header));
  setenv("SOURCE_DATE_EPOCH", "1", 1);
  KILN("compile", "k.hip", "-t", "gfx90a", "--cache", "builder");
  unsetenv("SOURCE_DATE_EPOCH");
  KILN("export", "k.pack", "--cache", "builder");
  setenv("KILN_PACKS", "k.pack", 1);
  setenv("KILN_STRICT", "yes", 1);
  assert_contains(KILN("doctor").out, "1 of its 1 ");
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx90a").status, 0);
  setenv("CPATH", "/could/shadow", 1);
  assert_contains(KILN("compile", "k.hip", "-t", "gfx90a").err, "(cause: environment)");
  assert_lacks(KILN("why", "k.hip", "-t", "gfx90a").out, "SOURCE_DATE_EPOCH");
  setenv("KILN_ROCM", "/nowhere", 1);
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx90a").status, 0);
  write_file(header, "#define VALUE 2\n");
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx90a").status, 1);
  unlink(header);
  ck_assert_int_eq(KILN("compile", "k.hip", "-t", "gfx90a").status, 0);
}
END_TEST

#define GOLDEN(name) SOURCE_PATH("tests/inputs/golden/" name)
#define GOLDEN_REQUEST                                                                             \
  GOLDEN("golden.hip"), "-t", "gfx90a", "-D", "FACTOR=3", "--entry", "scale<float>", "--pack",     \
      GOLDEN("version-1.pack")

// It was made by a ROCm 5.2 with an altered library, which is no machine's toolchain.
START_TEST(a_released_pack_opens_whole_and_is_unused_with_another_toolchain) {
  ck_assert_int_eq(
      number_at(json_from(KILN("verify", "--pack", GOLDEN("version-1.pack"), "--json"), 0),
                "entries"),
      2);
  ck_assert_str_eq(origin_of(KILN("compile", GOLDEN_REQUEST, "--rocm", "/nowhere", "--json")),
                   "pack");
  ck_assert_str_eq(origin_of(KILN("compile", GOLDEN_REQUEST, "--json", "--cache", "other")),
                   "compiled");
  assert_contains(KILN("why", GOLDEN_REQUEST).out, "  toolchain: was ");
  const outcome doctor = KILN("doctor", "--pack", GOLDEN("version-1.pack"));
  assert_contains(doctor.out, "it was made by the toolchain");
  ck_assert_int_eq(doctor.status, 1);
}
END_TEST

START_TEST(a_manifests_instances_are_asked_for_by_the_kernels_name) {
  build_pack();
  ck_assert_str_eq(origin_of(KILN("compile", "family", "--manifest", "tree/m.yaml", "-t", "gfx90a",
                                  "--pack", "k.pack", "--strict", "--json")),
                   "pack");
}
END_TEST

START_TEST(doctor_knows_that_variables_and_damage_keep_a_pack_from_serving) {
  build_pack();
  setenv("CPATH", "/nowhere", 1);
  assert_contains(KILN("doctor", "--pack", "k.pack").out, "12 of its 12");
  setenv("HIP_DEVICE_LIB_PATH", "/nowhere", 1);
  assert_contains(KILN("doctor", "--pack", "k.pack", "--rocm", "/nowhere").out,
                  "other compiler variables");
  unsetenv("HIP_DEVICE_LIB_PATH");
  RUN("sed", "-i", "s/amdhsa.kernels/amdhsa.kerneIs/", "k.pack");
  const outcome damaged = KILN("doctor", "--pack", "k.pack");
  assert_contains(damaged.out, "damaged");
  ck_assert_int_eq(damaged.status, 1);
}
END_TEST

START_TEST(a_filter_that_chooses_nothing_leaves_the_pack_alone) {
  build_pack();
  RUN("cp", "k.pack", "kept.pack");
  ck_assert_int_eq(KILN("export", "kept.pack", "--kernel", "typo", "--cache", "builder").status, 1);
  assert_same_file("k.pack", "kept.pack");
}
END_TEST

START_TEST(packs_are_inspected_filtered_and_imported) {
  build_pack();
  ck_assert_int_ne(RUN("grep", "-q", "trade secret", "k.pack").status, 0);
  json_t *listed = json_from(KILN("list", "--pack", "k.pack", "-k", "scale", "--json"), 0);
  const char *key = text_at(json_array_get(listed, 1), "key");
  ck_assert_uint_eq(json_array_size(listed), 2);
  assert_contains(KILN("show", key, "--pack", "k.pack").out, "N=2000");
  assert_contains(KILN("show", key, "--pack", "k.pack", "--source").err, "--sources");
  assert_contains(KILN("verify", "--pack", "k.pack").out, "12 entries");
  ck_assert_int_eq(KILN("verify", "--pack", "k.pack", "--repair").status, 2);
  assert_contains(
      KILN("export", "some.pack", "--cache", "builder", "-D", "N=2000", "--sources").out,
      "Wrote 1 entry");
  assert_contains(KILN("import", "some.pack", "k.pack").out, "Added 12 entries");
  assert_contains(KILN("show", key, "--source").out, "trade secret");
  ck_assert_int_eq(number_at(json_from(KILN("prewarm", "tree/m.yaml", "--json"), 0), "cached"), 12);
  ck_assert_int_eq(KILN("verify").status, 0);
}
END_TEST

START_TEST(nothing_but_a_whole_pack_is_written_and_nothing_else_replaced) {
  build_pack();
  KILN("import", "k.pack");
  EACH_TEXT(path, "tree/m.yaml", "builder/kiln.db", "tree") {
    RUN("cp", "-r", *path, "before");
    ck_assert(KILN("export", *path).status == 2 &&
              KILN("prewarm", "tree/m.yaml", "--pack", *path).status == 2 &&
              KILN("import", "k.pack", "--into", *path).status == 2);
    ck_assert_int_eq(RUN("sh", "-c", "diff -r \"$0\" before && rm -r before", *path).status, 0);
  }
  RUN("cp", "k.pack", "before");
  write_file("tree/inc/v.h", "#error\n");
  assert_contains(KILN("prewarm", "tree/m.yaml", "--pack", "k.pack", "--cache", "builder").err,
                  "the pack is not written");
  assert_same_file("k.pack", "before");
}
END_TEST

static const char *const harms[][3] = {
    {"rm cache/kiln.db", nullptr, "No such file"},
    {"rm cache/kiln.db; mkfifo cache/kiln.db", nullptr, "not a file"},
    {"yes | head -c 9999 > cache/kiln.db", nullptr, "not a pack"},
    {"cp builder/kiln.db cache", nullptr, "it is a cache"},
    {"truncate -s 30000 cache/kiln.db", nullptr, "damaged"},
    {nullptr, "PRAGMA user_version = 2", "a newer kiln"},
    {nullptr,
     "ALTER TABLE entries RENAME TO e; CREATE VIEW entries AS WITH RECURSIVE r(n) AS (SELECT 1 "
     "UNION ALL SELECT n FROM r) SELECT e.* FROM r, e WHERE n = 0",
     "altered"},
    {nullptr, "CREATE TRIGGER t AFTER INSERT ON uses BEGIN SELECT 1; END", "altered"},
    {nullptr, "UPDATE blobs SET data = zeroblob(size)", "damaged"},
    {nullptr, "UPDATE portable SET entry = 1 + entry % 12", "damaged"}};

START_TEST(a_bad_file_is_an_error_to_inspect_and_a_logged_miss_to_use) {
  build_pack();
  for (int i = 0; i < LENGTH(harms); i++) {
    RUN("sh", "-c", "rm -rf cache; mkdir cache; cp k.pack cache/kiln.db");
    if (harms[i][0]) RUN("sh", "-c", harms[i][0]);
    if (harms[i][1]) query_cache(harms[i][1]);
    const outcome used = KILN("compile", SCALE("--pack", "cache/kiln.db", "--cache", "builder")),
                  imported = KILN("import", "cache/kiln.db", "--cache", "other");
    ck_assert_str_eq(origin_of(used), "cache");
    assert_contains(used.err, harms[i][2]);
    ck_assert_str_eq(strchr(used.err, '\n'), "\n");
    assert_contains(imported.err, harms[i][2]);
    ck_assert(imported.status && KILN("verify", "--pack", "cache/kiln.db").status);
  }
}
END_TEST

void tests(TCase *all) {
  ADD(the_same_inputs_give_the_same_bytes);
  ADD(shards_are_disjoint_and_balanced_and_merge_into_the_whole);
  tcase_add_loop_test(
      all, it_hits_elsewhere_with_the_same_toolchain_or_none_but_not_for_changed_sources, 0, 2);
  if (getuid() == 0)
    ADD(it_serves_another_user_from_a_folder_that_they_cannot_write);
  else
    fputs("it_serves_another_user_from_a_folder_that_they_cannot_write: skipped: it needs root\n",
          stderr);
  ADD(system_headers_are_needed_only_with_a_toolchain);
  ADD(a_released_pack_opens_whole_and_is_unused_with_another_toolchain);
  ADD(a_manifests_instances_are_asked_for_by_the_kernels_name);
  ADD(doctor_knows_that_variables_and_damage_keep_a_pack_from_serving);
  ADD(a_filter_that_chooses_nothing_leaves_the_pack_alone);
  ADD(packs_are_inspected_filtered_and_imported);
  ADD(nothing_but_a_whole_pack_is_written_and_nothing_else_replaced);
  ADD(a_bad_file_is_an_error_to_inspect_and_a_logged_miss_to_use);
}
