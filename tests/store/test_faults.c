// Whatever happens to the cache's files, it gives the right code or a miss, and says why once.
#include "support/storing.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static const char *const strangers[][2] = {
    {"PRAGMA journal_mode = WAL; PRAGMA application_id = 1802071150; PRAGMA user_version = 99",
     "a newer kiln wrote it"},
    {"CREATE TABLE notes (text)", "not a cache of kiln's"}};

static void assert_only_memory_works(void) {
  for (int i = 10; i < 13; i++) {
    ck_assert_str_eq(find(numbered(i), &tools), "miss");
    ck_assert(!put(numbered(i), "A", nullptr));
    ck_assert_str_eq(find(numbered(i), &tools), "A from memory");
  }
}

START_TEST(a_file_that_is_not_ours_is_left_alone) {
  write_file("cache/kiln.db", "");
  query_cache(strangers[_i][0]);
  RUN("cp", "cache/kiln.db", "before");
  open_store(0);
  assert_only_memory_works();
  assert_fault(KILN_FAULT_FOREIGN_FILE, strangers[_i][1]);
  open_store(0);
  ck_assert_int_eq(RUN("cmp", "cache/kiln.db", "before").status, 0);
}
END_TEST

START_TEST(a_file_that_a_newer_kiln_takes_over_is_left_alone) {
  open_store(0);
  put(numbered(1), "A", nullptr);
  query_cache("PRAGMA user_version = 99; ALTER TABLE entries RENAME COLUMN record TO other");
  assert_only_memory_works();
  assert_fault(KILN_FAULT_FOREIGN_FILE, "a newer kiln");
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), 1);
}
END_TEST

START_TEST(a_read_only_cache_serves_hits) {
  const job *request = RESOLVED(.text = "a");
  setenv("KILN_CACHE_DIR", "odd?#%41", 1);
  open_store(0);
  if (_i)
    put_and_be_killed(request, "A");
  else
    put(request, "A", nullptr);
  open_store(0);
  // Root may write anywhere, so the test gives that up.
  ck_assert_int_eq(RUN("chmod", "-R", "a+rX,a-w", "odd?#%41").status, 0);
  ck_assert_int_eq(RUN("chmod", "a+rx", ".", "..").status, 0);
  const bool root = getuid() == 0;
  ck_assert(!root || setresuid(65534, 65534, 0) == 0);
  ck_assert_str_eq(find(request, &tools), "A from disk");
  ck_assert(!put(RESOLVED(.text = "b"), "B", nullptr));
  assert_fault(KILN_FAULT_READ_ONLY, "cannot be written");
  ck_assert(!root || setresuid(0, 0, 0) == 0);
  RUN("chmod", "-R", "u+w", "odd?#%41");
}
END_TEST

// Root may write anywhere, so the reader gives that up.
static const char *find_as_reader(const job *request, const char *modes) {
  // The folder last, since an owner other than root may not get into it afterwards.
  ck_assert_int_eq(
      RUN("sh", "-c", format("chmod a+rx . .. && chmod %s cache/* cache", modes)).status, 0);
  const bool root = getuid() == 0;
  ck_assert(!root || setresuid(65534, 65534, 0) == 0);
  const char *found = find(request, &tools);
  ck_assert(!root || setresuid(0, 0, 0) == 0);
  RUN("chmod", "-R", "u+rwX", "cache");
  return found;
}

START_TEST(a_reader_sees_what_the_owner_adds) {
  const job *first = numbered(1), *second = numbered(2);
  open_store(1);
  put_and_be_killed(first, "A");
  ck_assert_str_eq(find_as_reader(first, "a+rX,a-w"), "A from disk");
  put_and_be_killed(second, "B");
  ck_assert_str_eq(find_as_reader(second, "a+rX,a-w"), "B from disk");
  ck_assert_str_eq(warnings, "");
}
END_TEST

START_TEST(a_cache_that_cannot_be_read_is_named) {
  const job *request = numbered(1);
  open_store(1);
  put_and_be_killed(request, "A");
  ck_assert_str_eq(find_as_reader(request, "a-rw"), "miss");
  assert_fault(KILN_FAULT_READ_ONLY, "kiln.db cannot be read");
}
END_TEST

START_TEST(a_path_too_long_for_sqlite_is_named) {
  setenv("KILN_CACHE_DIR", format("%0250d/%0250d", 0, 0), 1);
  open_store(0);
  assert_only_memory_works();
  assert_fault(KILN_FAULT_OTHER, "its path is longer");
}
END_TEST

static void fill(int count) {
  open_store(1);
  for (int i = 0; i < count; i++) ck_assert(put(numbered(i), format("%3000d", i), nullptr));
  open_store(1);
}

// Returns how many hit.
static int count_right_or_missing(int count) {
  int hits = 0;
  for (int i = 0; i < count; i++) {
    const char *found = find(numbered(i), &tools);
    if (text_equal(found, "miss")) continue;
    ck_assert_str_eq(found, format("%3000d from disk", i));
    hits++;
  }
  return hits;
}

static const char *const wrecks[] = {
    "truncate -s 20000 cache/kiln.db", "yes | head -c 50000 > cache/kiln.db",
    "yes | head -c 400000 | dd of=cache/kiln.db bs=8192 seek=2 conv=notrunc iflag=fullblock",
    "sed -i 's/record    BLOB/rekord    BLOB/' cache/kiln.db"};

START_TEST(a_damaged_file_is_set_aside) {
  fill(50);
  ck_assert_int_eq(RUN("sh", "-c", format("%s && cp cache/kiln.db before", wrecks[_i])).status, 0);
  ck_assert_int_eq(count_right_or_missing(50), 0);
  ck_assert(put(numbered(1), "A", nullptr));
  ck_assert_str_eq(find(numbered(1), &tools), "A from disk");
  assert_fault(KILN_FAULT_DAMAGED_FILE, "is set aside as");
  ck_assert_int_eq(RUN("sh", "-c", "cmp before cache/kiln.db.damaged-*[0-9]").status, 0);
}
END_TEST

static void garble(const char *path) {
  size_t size = 0;
  read_file(path, &size);
  FILE *file = fopen(path, "r+e");
  require(file, path);
  for (unsigned left = 1 + random_below(40); left; left--) {
    // Past the header, where another version or owner would rightly be left alone.
    fseek(file, 100 + (long)random_below((unsigned)size - 100), SEEK_SET);
    for (unsigned run = 1 + random_below(200); run; run--) fputc((int)random_below(256), file);
  }
  fclose(file);
}

START_TEST(random_damage_never_gives_wrong_code_and_can_be_repaired) {
  enum { COUNT = 40 };
  uint64_t kept = 0;
  fill(COUNT);
  RUN("cp", "cache/kiln.db", "sound");
  for (int round = 0; round < 60; round++) {
    open_store(1);
    RUN("sh", "-c", "rm -f cache/*; cp sound cache/kiln.db");
    garble("cache/kiln.db");
    if (round % 2) count_right_or_missing(COUNT);
    const uint64_t intact = verified(true).entries;
    ck_assert_uint_eq(verified(false).problems, 0);
    ck_assert_uint_eq((unsigned)count_right_or_missing(COUNT), intact);
    kept += intact;
    ck_assert(put(numbered(COUNT), "A", nullptr));
  }
  ck_assert_uint_gt(kept, 0);
}
END_TEST

START_TEST(a_repair_keeps_what_a_truncated_file_still_holds) {
  fill(200);
  RUN("truncate", "-s", "-100000", "cache/kiln.db");
  ck_assert_uint_eq(verified(false).problems, 1);
  ck_assert_uint_gt(verified(true).entries, 100);
  ck_assert_int_gt(count_right_or_missing(200), 100);
}
END_TEST

static const char *const deletions[] = {"rm -r cache", "rm cache/kiln.db"};

START_TEST(a_deleted_file_is_made_again) {
  fill(3);
  put(numbered(3), "in the log", nullptr);
  RUN("sh", "-c", deletions[_i]);
  ck_assert(put(numbered(4), "A", nullptr));
  assert_fault(KILN_FAULT_DELETED_FILE, "was deleted");
  open_store(1);
  ck_assert_str_eq(find(numbered(4), &tools), "A from disk");
  ck_assert_uint_eq(verified(false).entries, 1);
}
END_TEST

static const char *const locks[] = {"BEGIN IMMEDIATE",
                                    "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"};

START_TEST(a_locked_file_still_serves_hits) {
  sqlite3 *other = nullptr;
  fill(1);
  ck_assert(sqlite3_open("cache/kiln.db", &other) == SQLITE_OK &&
            sqlite3_exec(other, locks[_i], nullptr, nullptr, nullptr) == SQLITE_OK);
  ck_assert_int_eq(count_right_or_missing(1), 1);
  for (int i = 1; i < 100; i++) ck_assert(!put(numbered(i), "A", nullptr));
  assert_fault(KILN_FAULT_LOCKED, "locked");
  sqlite3_close(other);
  ck_assert(put(numbered(1), "A", nullptr));
}
END_TEST

static ssize_t no_space(void) {
  errno = ENOSPC;
  return -1;
}

static void set_disk_full(bool full) {
  sqlite3_vfs *files = sqlite3_vfs_find(nullptr);
  EACH_TEXT(call, "write", "pwrite", "pwrite64")
    files->xSetSystemCall(files, *call, full ? (sqlite3_syscall_ptr)no_space : nullptr);
}

START_TEST(a_full_disk_still_serves_hits) {
  fill(1);
  open_store(0);
  set_disk_full(true);
  ck_assert_int_eq(count_right_or_missing(1), 1);
  assert_only_memory_works();
  assert_fault(KILN_FAULT_DISK_FULL, "is full");
  set_disk_full(false);
  ck_assert(put(numbered(1), "A", nullptr));
  ck_assert_uint_eq(verified(false).entries, 2);
}
END_TEST

START_TEST(a_limit_on_the_size_of_files_does_not_end_the_process) {
  fill(50);
  ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, RLIM_INFINITY}), 0);
  ck_assert(!put(numbered(50), format("%200000d", 0), nullptr));
  put(numbered(51), "A", nullptr);
  open_store(1);
  ck_assert_int_eq(count_right_or_missing(50), 50);
  assert_contains(warnings, "is full");
}
END_TEST

START_TEST(a_damaged_usage_file_starts_again) {
  fill(2);
  write_file("cache/kiln.usage", format("%1001s", "x"));
  count_right_or_missing(2);
  ck_assert_uint_eq(usage_of_all(&cache.usage).of[COUNTER_DISK_HITS], 2);
}
END_TEST

static const char *code_for(int number) { return format("%*d", 1 + number % 997 * 60, number); }

[[noreturn]] static void store_until_killed(int first, int report) {
  open_store(1);
  for (int number = first;; number++)
    if (!put(numbered(number), code_for(number), nullptr) ||
        write(report, &number, sizeof number) < 0)
      _exit(1);
}

// Two writers at a time. KILN_TEST_KILLS asks for a longer run.
START_TEST(what_was_reported_stored_survives_sigkill) {
  enum { MOST_PER_WRITER = 100000 };
  const char *asked = getenv("KILN_TEST_KILLS");
  const long kills = asked ? strtol(asked, nullptr, 10) : 60;
  VECTOR(int) stored = {};
  for (int killed = 0; killed < kills; killed += 2) {
    int ends[2], number = 0;
    pid_t writers[2];
    ck_assert_int_eq(pipe(ends), 0);
    for (int i = 0; i < 2; i++)
      if (!(writers[i] = fork()))
        store_until_killed((killed + i) * MOST_PER_WRITER % 2000000000, ends[1]);
    close(ends[1]);
    // Every other pair first stores something, or on a slow disk all would die while starting.
    if (killed % 4) ck_assert_int_eq(poll(&(struct pollfd){ends[0], POLLIN}, 1, -1), 1);
    for (int i = 0; i < 2; i++) {
      usleep(random_below(15000));
      kill(writers[i], SIGKILL);
      ck_assert_int_eq(wait_for_program(writers[i], nullptr), 128 + SIGKILL);
    }
    while (read(ends[0], &number, sizeof number) > 0) PUSH(test_memory, stored, number);
    close(ends[0]);
  }
  open_store(1);
  ck_assert_uint_eq(verified(false).problems, 0);
  ck_assert_uint_gt(stored.count, 0);
  EACH(number, stored) ck_assert(text_starts(find(numbered(*number), &tools), code_for(*number)));
  if (asked) printf("%ld kills; all %zu entries reported stored are there\n", kills, stored.count);
}
END_TEST

START_TEST(processes_that_meet_one_damaged_file_set_it_aside_once) {
  pid_t children[16];
  write_file("cache/kiln.db", format("%50000s", "text"));
  for (int i = 0; i < LENGTH(children); i++) {
    if ((children[i] = fork())) continue;
    open_store(0);
    _exit(!put(numbered(i), "A", nullptr));
  }
  for (int i = 0; i < LENGTH(children); i++)
    ck_assert_int_eq(wait_for_program(children[i], nullptr), 0);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), LENGTH(children));
  ck_assert_str_eq(RUN("sh", "-c", "ls cache/*damaged*[0-9] | wc -l").out, "1\n");
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(a_file_that_is_not_ours_is_left_alone, strangers);
  ADD(a_file_that_a_newer_kiln_takes_over_is_left_alone);
  tcase_add_loop_test(all, a_read_only_cache_serves_hits, 0, 2);
  ADD(a_reader_sees_what_the_owner_adds);
  ADD(a_cache_that_cannot_be_read_is_named);
  ADD(a_path_too_long_for_sqlite_is_named);
  ADD_FOR_EACH(a_damaged_file_is_set_aside, wrecks);
  ADD(random_damage_never_gives_wrong_code_and_can_be_repaired);
  ADD(a_repair_keeps_what_a_truncated_file_still_holds);
  ADD_FOR_EACH(a_deleted_file_is_made_again, deletions);
  ADD_FOR_EACH(a_locked_file_still_serves_hits, locks);
  ADD(a_full_disk_still_serves_hits);
  ADD(a_limit_on_the_size_of_files_does_not_end_the_process);
  ADD(a_damaged_usage_file_starts_again);
  ADD(what_was_reported_stored_survives_sigkill);
  ADD(processes_that_meet_one_damaged_file_set_it_aside_once);
}
