#include "support/compiling.h"

#define KERNEL(lead, body)                                                                         \
  lead "\ntemplate <class T, int N> __global__ void k(T *out) { " body " }\n"                      \
       "extern \"C\" __global__ void plain() {}\n"
#define STORE "*out = 0x1234500 + N + SCALE;"
#define UNITS "SELECT count(DISTINCT code) FROM entries"

static const char *failures;

static bool note_failure(void *user, const kiln_progress *progress) {
  (void)user;
  if (progress->error) failures = format("%s%s", failures, kiln_error_text(progress->error));
  return true;
}

// SCALE, a macro, comes last, and so would change fastest.
static kiln_counts prewarm(const char *source, const char *types, const char *scales,
                           unsigned workers) {
  write_file("k.hip", source);
  write_file(
      "kernels.yaml",
      format(
          "targets: gfx90a\nkernels:\n  k:\n    source: k.hip\n    batch: 4\n"
          "    entry: \"k<{T}, {N}>\"\n    params: {T: [%s], N: [1, 2, 3, 4, 5, 6], SCALE: [%s]}\n",
          types, scales));
  failures = "";
  kiln_error *error = nullptr;
  const kiln_counts counts =
      kiln_prewarm(reopen(KILN_OPTIONS(.manifest = "kernels.yaml", .workers = workers)),
                   KILN_PREWARM(.on_progress = note_failure), &error);
  assert_no_error(error);
  return counts;
}

static const kiln_code *instance(const char *type, int n) {
  return COMPILED(.file = "k.hip", .params = KILN_LIST("SCALE=0"),
                  .entries = KILN_LIST(format("k<%s, %d>", type, n)));
}

START_TEST(each_instance_is_an_entry_that_a_lone_request_hits) {
  ck_assert_uint_eq(prewarm(KERNEL("", STORE), "int", "0, 16", 2).compiled, 12);
  ck_assert_int_eq(query_cache(UNITS), 4);
  reopen(nullptr);
  const kiln_code *batched = instance("int", 3);
  ck_assert_int_eq(batched->origin, KILN_ORIGIN_DISK);
  ck_assert_uint_eq(batched->kernel_count, 2);
  ck_assert_str_eq(batched->entries[0]->symbol, "_Z1kIiLi3EEvPT_");
  char *listing = kiln_disassemble(handle(), batched, nullptr);
  assert_contains(listing, "0x1234503");
  assert_lacks(listing, "0x1234502");
  free(listing);

  reopen(KILN_OPTIONS(.cache_dir = "alone"));
  const kiln_code *alone = instance("int", 3);
  ck_assert_str_eq(alone->entry->key, batched->entry->key);
  ck_assert_uint_eq(alone->entries[0]->vgprs, batched->entries[0]->vgprs);
  ck_assert_uint_eq(alone->entries[0]->sgprs, batched->entries[0]->sgprs);
}
END_TEST

START_TEST(the_manifest_alone_decides_the_groups) {
  const char *sql = "SELECT sum(checksum % 1000003) FROM entries";
  prewarm(KERNEL("", STORE), "int, long", "0", 1);
  const long with_one = query_cache(sql);
  query_cache("DELETE FROM entries");
  prewarm(KERNEL("", STORE), "int, long", "0", 3);
  ck_assert_int_eq(query_cache(sql), with_one);
  query_cache("DELETE FROM entries WHERE params LIKE 'N=2%'");
  const kiln_counts again = prewarm(KERNEL("", STORE), "int, long", "0", 3);
  ck_assert(again.compiled == 2 && again.cached == 10);
}
END_TEST

static const struct {
  const char *source, *cause;
  long units;
} failing[] = {
    {KERNEL("", "static_assert(N != 2, \"not two\");" STORE), "not two", 2},
    // These name no instance, so all of the first batch go apart.
    {KERNEL(
         "",
         "__shared__ T all[N == 2 ? 100000 : 8]; all[*out] = N; __syncthreads(); *out = all[3];"),
     "memory", 4},
    {KERNEL("", "if (N == 2) asm(\"no_such_instruction\");" STORE), "instruction", 4}};

START_TEST(one_failing_instance_fails_only_itself) {
  const kiln_counts counts = prewarm(failing[_i].source, "int", "0", 2);
  ck_assert(counts.compiled == 5 && counts.failed == 1);
  assert_contains(failures, failing[_i].cause);
  assert_contains(failures, "N=2");
  ck_assert_int_le(query_cache(UNITS), failing[_i].units);
}
END_TEST

static const char *const sharing[] = {
    KERNEL("__device__ int counter;", "*out = N + counter++;"),
    KERNEL("__device__ int next() { static int counter; return counter++; }", "*out = N + next();"),
    KERNEL("__constant__ int table[4];", "*out = N + table[*out];"),
    KERNEL("__device__ __attribute__((noinline)) int far(int x) { return x * x; }",
           "*out = N + far(*out);")};

START_TEST(instances_that_would_share_are_compiled_apart) {
  ck_assert_uint_eq(prewarm(sharing[_i], "int", "0", 2).compiled, 6);
  ck_assert_int_eq(query_cache(UNITS), 6);
}
END_TEST

START_TEST(an_entry_has_its_own_warnings) {
  prewarm(KERNEL("#warning for all\ntemplate <int N> struct old {};\ntemplate <> struct "
                 "[[deprecated(\"two\")]] old<2> {};",
                 "old<N> unused; (void)unused;" STORE),
          "int", "0", 2);
  ck_assert_int_eq(query_cache(UNITS), 2);
  for (int n = 1; n <= 3; n++) {
    assert_contains(instance("int", n)->log, "for all");
    assert_contains_at(instance("int", n)->log, "is deprecated", n == 2, __FILE__, __LINE__);
  }
}
END_TEST

START_TEST(one_instance_does_not_change_the_dialect_of_others) {
  if (prewarm(KERNEL("", STORE), "int64_t, uint16_t", "0", 2).failed)
    assert_contains(failures, "uint16_t");
  ck_assert_str_eq(instance("int64_t", 6)->entries[0]->symbol, "_Z1kIxLi6EEvPT_");
  ck_assert_int_ne(instance("int64_t", 6)->origin, KILN_ORIGIN_COMPILED);
}
END_TEST

static bool stop(void *user, const kiln_progress *progress) {
  (void)user, (void)progress;
  return false;
}

START_TEST(stopping_ends_batches_under_way) {
  write_file("k.hip", format("%s\ntemplate <int N> __global__ void t() {}",
                             read_file(INPUT("endless.hip"), nullptr)));
  write_file("kernels.yaml", "targets: gfx90a\nkernels:\n  t: {source: k.hip, batch: 2, entry: "
                             "\"t<{N}>\", params: {N: [1, 2, 3, 4, 5]}}");
  kiln_error *error = nullptr;
  kiln_prewarm(reopen(KILN_OPTIONS(.manifest = "kernels.yaml", .workers = 1)),
               KILN_PREWARM(.on_progress = stop), &error);
  assert_error(&error, KILN_ERROR_CANCELLED, "stopped");
  reopen(nullptr);
  assert_no_worker_or_file_left();
}
END_TEST

void tests(TCase *all) {
  ADD(each_instance_is_an_entry_that_a_lone_request_hits);
  ADD(the_manifest_alone_decides_the_groups);
  ADD_FOR_EACH(one_failing_instance_fails_only_itself, failing);
  ADD_FOR_EACH(instances_that_would_share_are_compiled_apart, sharing);
  ADD(an_entry_has_its_own_warnings);
  ADD(one_instance_does_not_change_the_dialect_of_others);
  ADD(stopping_ends_batches_under_way);
}
