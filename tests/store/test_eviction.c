#include "store/eviction.h"
#include "support/storing.h"

#include <signal.h>
#include <unistd.h>

enum { LIMIT = 2 << 20, CODE_SIZE = 50000 };

static bool put_large(int number) {
  return put(numbered(number), format("%*d", CODE_SIZE, number), "header");
}

static bool is_on_disk(int number) {
  return query_cache(format("SELECT count(*) FROM entries WHERE params = 'N=%d'", number));
}

static void open_limited(uint64_t limit) { open_store_with(KILN_OPTIONS(.cache_limit = limit)); }

// The favourite is hit in memory by the process that stores, or on disk by others.
START_TEST(the_least_recently_used_go_and_the_space_comes_back) {
  open_limited(LIMIT);
  put(numbered(0), "favourite", nullptr);
  for (int i = 1; i < 200; i++) {
    ck_assert(put_large(i));
    if (_i) open_limited(LIMIT);
    assert_contains(find(numbered(0), &tools), "favourite");
    if (_i) open_limited(LIMIT);
  }
  ck_assert(is_on_disk(0) && !is_on_disk(1) && !is_on_disk(150) && is_on_disk(175) &&
            is_on_disk(199));
  ck_assert_uint_eq(usage_of_all(&cache.usage).of[COUNTER_EVICTIONS],
                    200 - verified(false).entries);
  ck_assert_int_eq(query_cache("SELECT count(*) FROM unused_blobs"), 0);
  ck_assert_uint_eq(verified(false).problems, 0);
  open_limited(LIMIT / 4);
  ck_assert_uint_le(stamp_of("cache/kiln.db").size, LIMIT);
  put_large(200);
  open_store(0);
  ck_assert_uint_le(stamp_of("cache/kiln.db").size, LIMIT / 4);
  ck_assert_int_eq((int)strtol(RUN("sh", "-c", "ls cache | wc -l").out, nullptr, 10), 2);
}
END_TEST

START_TEST(what_could_never_fit_evicts_nothing) {
  open_limited(LIMIT);
  put_large(1);
  ck_assert(!put(numbered(2), format("%*d", LIMIT + 1, 2), nullptr));
  store_put_prelude(&cache, &tools, &tools, (bytes){format("%*d", LIMIT / 2, 3), LIMIT / 2});
  ck_assert(is_on_disk(1));
  ck_assert_int_eq(query_cache("SELECT count(*) FROM preludes"), 0);
}
END_TEST

START_TEST(an_unused_prelude_is_evicted_too) {
  open_limited(LIMIT);
  store_put_prelude(&cache, &tools, &tools, (bytes){"used", 4});
  store_put_prelude(&cache, &tools, &other_tools, (bytes){"unused", 6});
  for (int i = 0; i < 100; i++) {
    put_large(i);
    ck_assert_uint_eq(store_find_prelude(&cache, &tools, &tools, test_memory).size, 4);
  }
  ck_assert_int_eq(query_cache("SELECT count(*) FROM preludes"), 1);
}
END_TEST

START_TEST(hits_write_nothing) {
  open_store(1);
  put(numbered(1), "A", nullptr);
  const job *request = numbered(1);
  const char *const *listing = KILN_LIST("sh", "-c", "cksum cache/*.db cache/*-wal cache/*.usage");
  const char *before = run_program(listing).out;
  for (int i = 0; i < 1000; i++) find(request, &tools);
  ck_assert_str_eq(run_program(listing).out, before);
}
END_TEST

START_TEST(the_log_stays_small_under_readers) {
  pid_t readers[3];
  const job *request = numbered(0);
  for (int i = 0; i < LENGTH(readers); i++) {
    if ((readers[i] = fork())) continue;
    for (open_store(1);;) entry_release(store_find_on_disk(&cache, request, &(digest){}));
  }
  open_store(1);
  uint64_t largest = 0;
  for (int i = 0; i < 1000; i++) {
    ck_assert(put_large(i));
    const uint64_t size = stamp_of("cache/kiln.db-wal").size;
    if (size > largest) largest = size;
  }
  for (int i = 0; i < LENGTH(readers); i++) {
    kill(readers[i], SIGKILL);
    wait_for_program(readers[i], nullptr);
  }
  ck_assert_uint_lt(largest, 24 << 20);
}
END_TEST

void tests(TCase *all) {
  tcase_add_loop_test(all, the_least_recently_used_go_and_the_space_comes_back, 0, 2);
  ADD(what_could_never_fit_evicts_nothing);
  ADD(an_unused_prelude_is_evicted_too);
  ADD(hits_write_nothing);
  ADD(the_log_stays_small_under_readers);
}
