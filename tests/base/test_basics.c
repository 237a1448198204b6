#include "base/channel.h"
#include "base/clock.h"
#include "base/file.h"
#include "support/units.h"

#include <sys/socket.h>
#include <unistd.h>

START_TEST(the_first_error_stays_and_gains_context) {
  kiln_error *error = nullptr;
  error_set(&error, KILN_ERROR_COMPILE, "first %d", 1);
  error_set(&error, KILN_ERROR_INPUT, "second");
  error_set_log(&error, "log\n");
  error_add_context(&error, "place");
  ck_assert_str_eq(kiln_error_text(error), "place: first 1\nlog");
  ck_assert_str_eq(kiln_error_log(error), "log");
  assert_error(&error, KILN_ERROR_COMPILE, "first");
  ck_assert_int_eq(kiln_error_status(error), KILN_OK);
}
END_TEST

START_TEST(a_vector_keeps_its_items_and_ends_in_null) {
  strings all = {};
  for (size_t i = 0; i < 1000; i++) {
    PUSH(test_memory, all, arena_format(test_memory, "%zu", i));
    ck_assert(all.items && !all.items[i + 1]);
  }
  for (size_t i = 0; i < all.count; i++) ck_assert_uint_eq(strtoul(all.items[i], nullptr, 10), i);
}
END_TEST

START_TEST(running_out_of_memory_is_sticky) {
  arena memory = {};
  kiln_error *error = nullptr;
  ck_assert_ptr_null(arena_alloc(&memory, SIZE_MAX - 4));
  ck_assert_str_eq(arena_text(&memory, "small"), "small");
  ck_assert(!arena_check(&memory, &error));
  assert_error(&error, KILN_ERROR_SYSTEM, "out of memory");
  arena_free(&memory);
}
END_TEST

START_TEST(suggests_only_near_words) {
  const char *const *keys = KILN_LIST("source", "options", "wave");
  assert_contains(text_suggestion(test_memory, "soruce", keys), "'source'");
  assert_contains(text_suggestion(test_memory, "OPTION", keys), "'options'");
  ck_assert_str_eq(text_suggestion(test_memory, "frobnicate", keys), "");
}
END_TEST

START_TEST(knows_paths_that_leave_their_folder) {
  for (const char *const *path = KILN_LIST("..", "../a", "a/../..", "./../a", "a//../../b"); *path;
       path++)
    ck_assert_msg(path_escapes(*path), "%s", *path);
  for (const char *const *path = KILN_LIST("", "a/..", "..a", "a/../b", ".../x"); *path; path++)
    ck_assert_msg(!path_escapes(*path), "%s", *path);
}
END_TEST

START_TEST(reading_names_the_file_and_the_cause) {
  buffer out = {};
  kiln_error *error = nullptr;
  ck_assert(!file_read("missing", 1 << 20, &out, &error));
  assert_error(&error, KILN_ERROR_INPUT, "cannot read missing: No such file");
  ck_assert(!file_read("/dev/zero", 1 << 20, &out, &error));
  assert_error(&error, KILN_ERROR_INPUT, "larger than the limit of 1 MiB");
  buffer_free(&out);
}
END_TEST

START_TEST(a_channel_reports_each_way_of_ending) {
  int ends[2];
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const atomic_bool yes = true;
  const channel sender = {.socket = ends[0]}, receiver = {.socket = ends[1]};
  unsigned kind = 0;
  bytes body;
  ck_assert_int_eq(channel_send(&sender, 7, (bytes){"hello", 6}), CHANNEL_OK);
  ck_assert_int_eq(channel_receive(&receiver, test_memory, &kind, &body), CHANNEL_OK);
  ck_assert_uint_eq(kind, 7);
  ck_assert_str_eq(body.data, "hello");
  ck_assert_int_eq(channel_receive(&(channel){ends[1], clock_now()}, test_memory, &kind, &body),
                   CHANNEL_TIMED_OUT);
  ck_assert_int_eq(channel_receive(&(channel){ends[1], 0, &yes}, test_memory, &kind, &body),
                   CHANNEL_CANCELLED);
  close(ends[1]);
  ck_assert_int_eq(channel_send(&sender, 7, body), CHANNEL_CLOSED);
}
END_TEST

void tests(TCase *all) {
  ADD(the_first_error_stays_and_gains_context);
  ADD(a_vector_keeps_its_items_and_ends_in_null);
  ADD(running_out_of_memory_is_sticky);
  ADD(suggests_only_near_words);
  ADD(knows_paths_that_leave_their_folder);
  ADD(reading_names_the_file_and_the_cause);
  ADD(a_channel_reports_each_way_of_ending);
}
