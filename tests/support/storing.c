#include "support/storing.h"

#include "store/verify.h"

#include <unistd.h>

const digest tools = {{1}}, other_tools = {{2}};
store cache;
const char *warnings = "";

static void note_warning(void *user, kiln_log_level level, const char *message) {
  (void)user, (void)level;
  warnings = format("%s%s\n", warnings, message);
}

void open_store_with(const kiln_options *options) {
  static const logger log = {KILN_LOG_WARNING, note_warning, nullptr};
  store_free(&cache);
  memset(&cache, 0, sizeof cache);
  store_init(&cache, test_memory, options, &log);
}

void open_store(size_t memory_limit) {
  open_store_with(KILN_OPTIONS(.memory_limit = memory_limit));
}

bool put(const job *request, const char *code, const char *header) {
  entry draft = {.log = "log"};
  file_texts texts = {};
  if (header) {
    const bytes text = {header, strlen(header)};
    PUSH(test_memory, texts, text);
    PUSH(test_memory, draft.inputs, (input){SOURCE_ALIAS "a.h", INPUT_FILE, digest_of(text)});
  }
  buffer record = {};
  codec io = codec_writer(&record);
  entry_codec_record(&io, &draft);
  entry *made = entry_from_record(buffer_finish(&record, test_memory));
  kiln_error *error = nullptr;
  made->code = (bytes){arena_text(&made->memory, code), strlen(code)};
  require(entry_summarise(made, request, &tools, 1, &error), "no memory");
  store_put(&cache, request, &tools, made, texts);
  const bool stored = !made->not_stored;
  entry_release(made);
  return stored;
}

void put_and_be_killed(const job *request, const char *code) {
  const pid_t child = fork();
  if (!child) {
    open_store(1);
    _exit(!put(request, code, nullptr));
  }
  ck_assert_int_eq(wait_for_program(child, nullptr), 0);
  ck_assert(database_file_has_log(cache.disk.place.database));
}

const char *find(const job *request, const digest *toolchain_id) {
  const digest job_key = entry_job_key(request, toolchain_id);
  entry *found = store_find_in_memory(&cache, request, &job_key, nullptr);
  const kiln_origin origin = found ? KILN_ORIGIN_MEMORY : KILN_ORIGIN_DISK;
  if (!found) found = store_find_on_disk(&cache, request, &job_key);
  if (!found) return "miss";
  store_count_hit(&cache, found, origin, 0);
  const char *text =
      format("%s from %s", found->code.data, origin == KILN_ORIGIN_MEMORY ? "memory" : "disk");
  entry_release(found);
  return text;
}

const job *numbered(int number) { return RESOLVED(.params = KILN_LIST(format("N=%d", number))); }

kiln_verdict verified(bool repair) {
  kiln_error *error = nullptr;
  const kiln_verdict verdict = verify_database(&cache.disk, KILN_VERIFY(.repair = repair), &error);
  assert_no_error(error);
  return verdict;
}

void assert_fault(kiln_fault fault, const char *part) {
  assert_contains(warnings, part);
  ck_assert_str_eq(strchr(warnings, '\n'), "\n");
  ck_assert_uint_gt(usage_own(&cache.usage).of[COUNTER_FAULTS + (unsigned)fault], 0);
}
