#include "store/inspection.h"
#include "store/listing.h"
#include "support/storing.h"

#include <sys/stat.h>
#include <unistd.h>

START_TEST(memory_lies_over_the_disk) {
  const job *request = RESOLVED(.text = "a");
  open_store(0);
  ck_assert_str_eq(find(request, &tools), "miss");
  ck_assert(put(request, "A", nullptr));
  ck_assert_str_eq(find(request, &tools), "A from memory");
  open_store(0);
  ck_assert_str_eq(find(request, &other_tools), "miss");
  ck_assert_str_eq(find(request, &tools), "A from disk");
  ck_assert_str_eq(find(request, &tools), "A from memory");
  struct stat status;
  ck_assert(stat("cache", &status) == 0 && (status.st_mode & 077) == 0);
  usage_write(&cache.usage);
  EACH_TEXT(file, "cache/kiln.db", "cache/kiln.db-wal", "cache/kiln.db-shm", "cache/kiln.usage")
    ck_assert(stat(*file, &status) == 0 && (status.st_mode & 077) == 0);
}
END_TEST

START_TEST(memory_drops_the_least_recently_used) {
  const job *jobs[] = {RESOLVED(.text = "a"), RESOLVED(.text = "b"), RESOLVED(.text = "c")};
  const char *code = format("%100000s", "");
  open_store(250000);
  put(jobs[0], code, nullptr);
  put(jobs[1], code, nullptr);
  find(jobs[0], &tools);
  put(jobs[2], code, nullptr);
  assert_contains(find(jobs[0], &tools), "from memory");
  assert_contains(find(jobs[1], &tools), "from disk");
}
END_TEST

START_TEST(the_entry_whose_inputs_hold_is_the_hit) {
  write_file("k.hip", "source");
  const job *request = RESOLVED(.file = "k.hip");
  open_store(0);
  put(request, "A", "first");
  put(request, "B", "second");
  ck_assert_str_eq(find(request, &tools), "miss");
  write_file("a.h", "second");
  ck_assert_str_eq(find(request, &tools), "B from memory");
  write_file("a.h", "first");
  ck_assert_str_eq(find(request, &tools), "A from disk");
}
END_TEST

START_TEST(a_remembered_hash_holds_only_for_its_stamp) {
  const char *large = format("%300000s", "1");
  write_file("k.hip", "source");
  write_file("a.h", large);
  const job *request = RESOLVED(.file = "k.hip");
  open_store(0);
  put(request, "A", large);
  ck_assert_str_eq(find(request, &tools), "A from memory");
  ck_assert_int_eq(query_cache("SELECT count(*) FROM local_facts"), 0);
  for (const file_stamp stamp = stamp_of("a.h"); !stamp_is_settled(&stamp);) usleep(100000);
  ck_assert_str_eq(find(request, &tools), "A from memory");
  ck_assert_int_eq(query_cache("SELECT count(*) FROM local_facts"), 1);
  RUN("cp", "-p", "a.h", "before");
  write_file("a.h", format("%300000s", "2"));
  RUN("touch", "-r", "before", "a.h");
  ck_assert_str_eq(find(request, &tools), "miss");
  open_store(0);
  ck_assert_str_eq(find(request, &tools), "miss");
}
END_TEST

START_TEST(equal_content_is_stored_once) {
  open_store(0);
  for (int i = 0; i < 3; i++)
    put(RESOLVED(.params = KILN_LIST(format("N=%d", i))), "code", "header");
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), 3);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM blobs"), 3);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entry_sources"), 6);
  ck_assert_int_eq(query_cache("PRAGMA user_version"), 2);
}
END_TEST

static const char *const damages[] = {
    "UPDATE blobs SET data = x'58' WHERE data = x'41'", "DELETE FROM blobs",
    "UPDATE entries SET code = (SELECT max(code) FROM entries)",
    "UPDATE entries SET record = x'ff'",
    "UPDATE entries SET record = CAST(replace(hex(record), '6C', '6D') AS BLOB)"};

START_TEST(damage_is_a_miss_and_is_mended) {
  const job *request = RESOLVED(.text = "a");
  open_store(1);
  put(request, "A", nullptr);
  put(RESOLVED(.text = "b"), "B", nullptr);
  query_cache(damages[_i]);
  ck_assert_str_eq(find(request, &tools), "miss");
  assert_fault(KILN_FAULT_DAMAGED_ENTRY, "damaged");
  ck_assert_uint_gt(verified(false).problems, 0);
  put(request, "A", nullptr);
  ck_assert_str_eq(find(request, &tools), "A from disk");
}
END_TEST

START_TEST(a_prelude_needs_its_key_its_toolchain_and_its_checksum) {
  const digest key = {{7}}, other_key = {{8}};
  open_store(0);
  store_put_prelude(&cache, &tools, &key, (bytes){"old", 3});
  store_put_prelude(&cache, &tools, &key, (bytes){"new", 3});
  ck_assert_int_eq(query_cache("SELECT count(*) FROM blobs"), 1);
  ck_assert_str_eq(store_find_prelude(&cache, &tools, &key, test_memory).data, "new");
  ck_assert_uint_eq(store_find_prelude(&cache, &tools, &other_key, test_memory).size, 0);
  ck_assert_uint_eq(store_find_prelude(&cache, &other_tools, &key, test_memory).size, 0);
  query_cache("UPDATE blobs SET data = x'6e6578'");
  ck_assert_uint_eq(store_find_prelude(&cache, &tools, &key, test_memory).size, 0);
}
END_TEST

static bool count_entry(void *user, const kiln_entry *listed) {
  ck_assert_str_eq(joined(listed->params), format("N=%d S='; --", (*(int *)user)++));
  return true;
}

START_TEST(lists_in_order_and_finds_by_prefix) {
  open_store(0);
  for (int i = 0; i < 600; i++)
    put(RESOLVED(.params = KILN_LIST(format("N=%d", i), "S='; --")), "A", nullptr);
  int count = 0;
  kiln_error *error = nullptr;
  ck_assert(listing_visit(&cache.disk, &(kiln_filter){}, count_entry, &count, &error));
  ck_assert_int_eq(count, 600);
  ck_assert_ptr_null(store_find_key(&cache, "A", &error));
  assert_error(&error, KILN_ERROR_INPUT, "several keys start with A");
  ck_assert_ptr_null(store_find_key(&cache, "0123456789", &error));
  assert_error(&error, KILN_ERROR_NOT_FOUND, "no entry");
  ck_assert_ptr_null(store_find_key(&cache, "%", &error));
  assert_error(&error, KILN_ERROR_INPUT, "not a key");
}
END_TEST

START_TEST(many_processes_can_create_one_cache_at_once) {
  pid_t children[16];
  for (int i = 0; i < LENGTH(children); i++) {
    const job *request = RESOLVED(.text = format("%d", i));
    if ((children[i] = fork())) continue;
    open_store(0);
    const bool stored = put(request, "A", nullptr);
    fputs(warnings, stderr);
    _exit(!stored);
  }
  for (int i = 0; i < LENGTH(children); i++)
    ck_assert_int_eq(wait_for_program(children[i], nullptr), 0);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), LENGTH(children));
}
END_TEST

#define GOLDEN(name) SOURCE_PATH("tests/inputs/golden/" name)
static const char *const goldens[] = {GOLDEN("version-1.db"), GOLDEN("version-2.db")};
// Debian 12's ROCm 5.2, which compiled them.
static const digest golden_tools = {{0xec, 0x20, 0x0d, 0x77, 0xba, 0x74, 0xfe, 0x4f,
                                     0x01, 0x6d, 0xd4, 0xf0, 0x86, 0xfa, 0xa3, 0x0c,
                                     0x5e, 0x95, 0x71, 0xd7, 0x90, 0x1b, 0xc7, 0x71,
                                     0xd1, 0x62, 0x02, 0x48, 0xff, 0xb3, 0xe6, 0x1b}};

static void assert_golden_entries(void) {
  const char *const source = GOLDEN("golden.hip");
  assert_contains(find(RESOLVED(.file = source, .params = KILN_LIST("FACTOR=3"),
                                .entries = KILN_LIST("scale<float>")),
                       &golden_tools),
                  "ELF");
  assert_contains(find(RESOLVED(.file = source, .target = "gfx1030",
                                .params = KILN_LIST("FACTOR=4"), .entries = KILN_LIST("scale<int>"),
                                .wave = 64, .options = KILN_LIST("-ffast-math")),
                       &golden_tools),
                  "ELF");
  kiln_error *error = nullptr;
  entry *found = store_find_key(&cache, "207fcb90f0b927f8", &error);
  assert_no_error(error);
  assert_contains(found->log, "kept");
  ck_assert_str_eq(found->kernels.items[0].name, "scale<float>");
  ck_assert_uint_eq(found->kernels.items[0].vgprs, 2);
  entry_release(found);
  ck_assert_uint_eq(verified(false).problems, 0);
}

START_TEST(a_released_database_opens_whole) {
  ck_assert_int_eq(RUN("install", "-D", "-m600", goldens[_i], "cache/kiln.db").status, 0);
  open_store(1);
  assert_golden_entries();
  ck_assert_int_eq(query_cache("PRAGMA user_version"), _i + 1);
  ck_assert(put(numbered(1), "A", nullptr));
  ck_assert_int_eq(query_cache("PRAGMA user_version"), LENGTH(goldens));
  ck_assert_int_eq(query_cache("SELECT count(*) FROM uses"), 3);
  assert_golden_entries();
  ck_assert_str_eq(warnings, "");
}
END_TEST

void tests(TCase *all) {
  ADD(memory_lies_over_the_disk);
  ADD(memory_drops_the_least_recently_used);
  ADD(the_entry_whose_inputs_hold_is_the_hit);
  ADD(a_remembered_hash_holds_only_for_its_stamp);
  ADD(equal_content_is_stored_once);
  ADD_FOR_EACH(damage_is_a_miss_and_is_mended, damages);
  ADD(a_prelude_needs_its_key_its_toolchain_and_its_checksum);
  ADD_FOR_EACH(a_released_database_opens_whole, goldens);
  ADD(lists_in_order_and_finds_by_prefix);
  ADD(many_processes_can_create_one_cache_at_once);
}
