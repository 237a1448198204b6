#include "support/compiling.h"

#include <pthread.h>
#include <unistd.h>

static kiln_request storing(unsigned value) {
  return *KILN_REQUEST(.text = format("#define VALUE %u\n" STORE_VALUE, value), .target = "gfx90a");
}

START_TEST(code_comes_from_the_compiler_then_memory_then_disk) {
  const kiln_request request = storing(1000);
  const kiln_code *first = compiled(&request);
  ck_assert_int_eq(first->origin, KILN_ORIGIN_COMPILED);
  ck_assert_int_eq(compiled(&request)->origin, KILN_ORIGIN_MEMORY);
  reopen(nullptr);
  const kiln_code *later = compiled(&request);
  ck_assert_int_eq(later->origin, KILN_ORIGIN_DISK);
  ck_assert(same_bytes(first, later));
  ck_assert_str_eq(joined(first->options), joined(later->options));
  assert_contains(joined(later->options), "--offload-arch=gfx90a");
}
END_TEST

START_TEST(once_an_error_is_set_calls_do_nothing) {
  const kiln_request request = storing(1000);
  kiln_error *error = nullptr;
  kiln *k = kiln_open(KILN_OPTIONS(.manifest = "missing.yaml"), &error);
  ck_assert(!k && !kiln_compile(k, &request, &error) && !kiln_compile(handle(), &request, &error));
  ck_assert(!kiln_find(handle(), "0", &error) && !kiln_prewarm(handle(), nullptr, &error).total);
  assert_error(&error, KILN_ERROR_INPUT, "cannot read missing.yaml");
  ck_assert_uint_eq(stats().workers_started, 0);
  ck_assert_ptr_null(kiln_compile(handle(), nullptr, nullptr));
  ck_assert_ptr_null(kiln_compile(nullptr, &request, &error));
  assert_error(&error, KILN_ERROR_INPUT, "handle is NULL");
}
END_TEST

START_TEST(structs_may_be_older_or_newer) {
  struct {
    kiln_request known;
    long added;
  } newer = {storing(1000), 0};
  kiln_error *error = nullptr;
  newer.known.wave = 99;
  newer.known.struct_size = offsetof(kiln_request, wave);
  ck_assert(code_has_constant(compiled(&newer.known), 1000));
  newer.known.struct_size = sizeof newer;
  newer.added = 1;
  kiln_compile(handle(), &newer.known, &error);
  assert_error(&error, KILN_ERROR_INPUT, "does not have");
  assert_contains(REFUSED(KILN_ERROR_INPUT, .text = "", .wave = 99), "32 or 64");
  assert_contains(refused(KILN_ERROR_INPUT, &(kiln_request){.text = ""}), "struct_size is not set");
}
END_TEST

START_TEST(a_task_does_not_block_and_can_be_cancelled) {
  reopen(KILN_OPTIONS(.workers = 2));
  kiln_task *endless = kiln_compile_async(
      handle(), KILN_REQUEST(.file = INPUT("endless.hip"), .target = "gfx90a"), nullptr);
  kiln_request request = storing(1000);
  kiln_task *quick = kiln_compile_async(handle(), &request, nullptr);
  *(char *)request.text = '\0';
  while (!kiln_task_done(quick)) usleep(1000);
  ck_assert(!kiln_task_done(endless));
  kiln_task_cancel(endless);
  const kiln_code *code = kiln_task_wait(quick, nullptr);
  ck_assert(code_has_constant(code, 1000));
  kiln_code_free(code);
}
END_TEST

START_TEST(closing_stops_a_forgotten_task) {
  static kiln_task *volatile forgotten;
  forgotten = kiln_compile_async(
      handle(), KILN_REQUEST(.file = INPUT("endless.hip"), .target = "gfx90a"), nullptr);
  wait_for_worker();
  ck_assert(!kiln_task_done(forgotten));
  reopen(nullptr);
  assert_no_worker_or_file_left();
}
END_TEST

START_TEST(many_requests_fail_one_by_one) {
  kiln_request requests[] = {storing(1000), storing(1001), storing(1002), storing(1000),
                             storing(1004)};
  kiln_result results[LENGTH(requests)];
  requests[1].text = "broken";
  requests[2].target = nullptr;
  ck_assert_uint_eq(kiln_compile_many(handle(), requests, LENGTH(requests), results), 2);
  assert_error(&results[1].error, KILN_ERROR_COMPILE, "source.hip:1");
  assert_error(&results[2].error, KILN_ERROR_INPUT, "needs a target");
  ck_assert(code_has_constant(results[3].code, 1000) && code_has_constant(results[4].code, 1004));
  ck_assert_uint_eq(stats().compiles, 2);
  for (int i = 0; i < LENGTH(results); i++) kiln_code_free(results[i].code);
}
END_TEST

enum { THREADS = 16, VARIANTS = 6, REQUESTS_EACH = 60 };

static void *request_all(void *user) {
  size_t *right = user;
  for (size_t i = *right, left = REQUESTS_EACH; left--; i++) {
    const unsigned value = 1000 + (unsigned)i % VARIANTS;
    const kiln_request request = storing(value);
    const kiln_code *code = kiln_compile(handle(), &request, nullptr);
    *right += code && code_has_constant(code, value);
    kiln_code_free(code);
  }
  return nullptr;
}

START_TEST(threads_share_a_handle_and_compile_each_key_once) {
  pthread_t threads[THREADS];
  size_t right[THREADS];
  reopen(KILN_OPTIONS(.workers = 3, .memory_limit = 40000));
  for (size_t i = 0; i < THREADS; i++) {
    right[i] = i;
    ck_assert_int_eq(pthread_create(&threads[i], nullptr, request_all, &right[i]), 0);
  }
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(threads[i], nullptr);
    ck_assert_uint_eq(right[i], i + REQUESTS_EACH);
  }
  ck_assert_uint_eq(stats().compiles, VARIANTS);
  ck_assert_uint_le(stats().workers_started, 3);
}
END_TEST

START_TEST(a_request_succeeds_without_a_cache) {
  const kiln_request request = storing(1000);
  setenv("KILN_CACHE_DIR", "/dev/null/cache", 1);
  assert_contains(compiled(&request)->not_stored, "there is no cache on disk");
  ck_assert_int_eq(compiled(&request)->origin, KILN_ORIGIN_MEMORY);
}
END_TEST

static bool stop_after_two(void *user, const kiln_progress *progress) {
  (void)user;
  return progress->counts.compiled < 2;
}

START_TEST(a_stopped_prewarm_resumes) {
  kiln_error *error = nullptr;
  reopen(KILN_OPTIONS(.manifest = BUNDLED_MANIFEST));
  kiln_prewarm(handle(), KILN_PREWARM(.on_progress = stop_after_two), &error);
  assert_error(&error, KILN_ERROR_CANCELLED, "stopped");
  const size_t stored = stats().entries;
  const kiln_counts dry = kiln_prewarm(handle(), KILN_PREWARM(.dry_run = true), &error);
  ck_assert(stored >= 2 && dry.cached == stored && dry.missing == dry.total - stored &&
            !dry.compiled);
  const kiln_counts rest = kiln_prewarm(handle(), nullptr, &error);
  assert_no_error(error);
  ck_assert(rest.total >= 100 && rest.compiled == dry.missing && rest.cached == stored &&
            !rest.failed);
}
END_TEST

void tests(TCase *all) {
  ADD(code_comes_from_the_compiler_then_memory_then_disk);
  ADD(once_an_error_is_set_calls_do_nothing);
  ADD(structs_may_be_older_or_newer);
  ADD(a_task_does_not_block_and_can_be_cancelled);
  ADD(closing_stops_a_forgotten_task);
  ADD(many_requests_fail_one_by_one);
  ADD(threads_share_a_handle_and_compile_each_key_once);
  ADD(a_request_succeeds_without_a_cache);
  ADD(a_stopped_prewarm_resumes);
}
