#include "store/store.h"
#include "support/units.h"

#include <sys/stat.h>
#include <unistd.h>

static const digest tools = {{1}}, other_tools = {{2}};
static store cache;
static const char *warnings = "";

static void note_warning(void *user, kiln_log_level level, const char *message) {
  (void)user, (void)level;
  warnings = format("%s%s\n", warnings, message);
}

static void open_store(size_t memory_limit) {
  static const logger log = {KILN_LOG_WARNING, note_warning, NULL};
  store_free(&cache);
  store_init(&cache, test_memory, KILN_OPTIONS(.memory_limit = memory_limit), &log);
}

// Stores `code` as what the job compiled to, having read a.h beside the source if `header` is set.
static bool put(const job *request, const char *code, const char *header) {
  entry draft = {.log = "log"};
  file_texts texts = {0};
  if (header) {
    const bytes text = {header, strlen(header)};
    PUSH(test_memory, texts, text);
    PUSH(test_memory, draft.inputs, (input){SOURCE_ALIAS "a.h", INPUT_FILE, digest_of(text)});
  }
  buffer record = {0};
  codec io = codec_writer(&record);
  entry_codec_record(&io, &draft);
  entry *made = entry_from_record(buffer_finish(&record, test_memory));
  kiln_error *error = NULL;
  made->code = (bytes){arena_text(&made->memory, code), strlen(code)};
  ck_assert(entry_summarise(made, request, &tools, 1, &error));
  store_put(&cache, request, &tools, made, texts);
  const bool stored = !made->not_stored;
  entry_release(made);
  return stored;
}

// "CODE from memory", "CODE from disk" or "miss".
static const char *find(const job *request, const digest *toolchain_id) {
  kiln_origin origin;
  entry *found = store_find(&cache, request, toolchain_id, &origin);
  const char *text = found ? format("%s from %s", found->code.data,
                                    origin == KILN_ORIGIN_MEMORY ? "memory" : "disk")
                           : "miss";
  entry_release(found);
  return text;
}

START_TEST(memory_lies_over_the_disk) {
  const job *request = RESOLVED(.text = "a");
  open_store(0);
  ck_assert_str_eq(find(request, &tools), "miss");
  ck_assert(put(request, "A", NULL));
  ck_assert_str_eq(find(request, &tools), "A from memory");
  open_store(0);
  ck_assert_str_eq(find(request, &other_tools), "miss");
  ck_assert_str_eq(find(request, &tools), "A from disk");
  ck_assert_str_eq(find(request, &tools), "A from memory");
  struct stat status;
  ck_assert(stat("cache", &status) == 0 && (status.st_mode & 077) == 0);
  ck_assert(stat("cache/kiln.db", &status) == 0 && (status.st_mode & 077) == 0);
}
END_TEST

START_TEST(memory_drops_the_least_recently_used) {
  const job *jobs[] = {RESOLVED(.text = "a"), RESOLVED(.text = "b"), RESOLVED(.text = "c")};
  const char *code = format("%100000s", "");
  open_store(250000);
  put(jobs[0], code, NULL);
  put(jobs[1], code, NULL);
  find(jobs[0], &tools);
  put(jobs[2], code, NULL);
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
  ck_assert_int_eq(query_cache("PRAGMA user_version"), 1);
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
  put(request, "A", NULL);
  put(RESOLVED(.text = "b"), "B", NULL);
  query_cache(damages[_i]);
  ck_assert_str_eq(find(request, &tools), "miss");
  assert_contains(warnings, "damaged");
  put(request, "A", NULL);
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

static const char *const strangers[][2] = {
    {"PRAGMA application_id = 1802071150; PRAGMA user_version = 2", "a newer kiln wrote it"},
    {"CREATE TABLE notes (text)", "not a cache of kiln's"},
    {NULL, "not a database"}};

START_TEST(a_file_that_is_not_ours_is_left_alone) {
  write_file("cache/kiln.db", strangers[_i][0] ? "" : format("%5000s", "text"));
  if (strangers[_i][0]) query_cache(strangers[_i][0]);
  RUN("cp", "cache/kiln.db", "before");
  const job *request = RESOLVED(.text = "a");
  open_store(0);
  ck_assert_str_eq(find(request, &tools), "miss");
  ck_assert(!put(request, "A", NULL));
  ck_assert_str_eq(find(request, &tools), "A from memory");
  assert_contains(warnings, strangers[_i][1]);
  ck_assert_str_eq(strchr(warnings, '\n'), "\n");
  ck_assert_int_eq(RUN("cmp", "cache/kiln.db", "before").status, 0);
}
END_TEST

START_TEST(a_read_only_cache_serves_hits) {
  const job *request = RESOLVED(.text = "a");
  setenv("KILN_CACHE_DIR", "odd?#%41", 1);
  open_store(0);
  put(request, "A", NULL);
  open_store(0);
  // Root may write anywhere, so the test gives that up.
  ck_assert_int_eq(RUN("chmod", "-R", "a+rX,a-w", "odd?#%41").status, 0);
  ck_assert_int_eq(RUN("chmod", "a+rx", ".", "..").status, 0);
  const bool root = getuid() == 0;
  ck_assert(!root || setresuid(65534, 65534, 0) == 0);
  ck_assert_str_eq(find(request, &tools), "A from disk");
  ck_assert(!put(RESOLVED(.text = "b"), "B", NULL));
  ck_assert(!root || setresuid(0, 0, 0) == 0);
  RUN("chmod", "-R", "u+w", "odd?#%41");
}
END_TEST

static bool count_entry(void *user, const kiln_entry *listed) {
  ck_assert_str_eq(joined(listed->params), format("N=%d S='; --", (*(int *)user)++));
  return true;
}

START_TEST(lists_in_order_and_finds_by_prefix) {
  open_store(0);
  for (int i = 0; i < 600; i++)
    put(RESOLVED(.params = KILN_LIST(format("N=%d", i), "S='; --")), "A", NULL);
  int count = 0;
  kiln_error *error = NULL;
  ck_assert(entries_list(&cache.disk, count_entry, &count, &error));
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
    const bool stored = put(request, "A", NULL);
    fputs(warnings, stderr);
    _exit(!stored);
  }
  for (int i = 0; i < LENGTH(children); i++)
    ck_assert_int_eq(wait_for_program(children[i], NULL), 0);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM entries"), LENGTH(children));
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
  ADD_FOR_EACH(a_file_that_is_not_ours_is_left_alone, strangers);
  ADD(a_read_only_cache_serves_hits);
  ADD(lists_in_order_and_finds_by_prefix);
  ADD(many_processes_can_create_one_cache_at_once);
}
