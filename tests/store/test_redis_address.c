#include "store/redis_address.h"
#include "support/units.h"

static const char *const addresses[][2] = {
    {"redis://cache", "- - cache 6379 "},
    {"REDIS://cache.example:7000/03\r\n", "- - cache.example 7000 3"},
    {"valkey://:s3cret@[::1]:1/", "- s3cret ::1 1 "},
    {"redis://s3cret@h", "- s3cret h 6379 "},
    {"redis://me:s3:c@r/e%74%@h", "me s3:c@r/et% h 6379 "}};

START_TEST(an_address_is_read) {
  redis_address read;
  kiln_error *error = nullptr;
  ck_assert(redis_address_parse(test_memory, addresses[_i][0], &read, &error));
  ck_assert_str_eq(format("%s %s %s %d %s", read.user ? read.user : "-",
                          read.password ? read.password : "-", read.host, read.port, read.database),
                   addresses[_i][1]);
  assert_lacks(read.shown, "s3");
}
END_TEST

START_TEST(a_bad_one_is_refused_without_being_quoted) {
  EACH_TEXT(url, "s3cret", "redis://me:s3cret", "rediss://:s3cret@h", "redis://h:0",
            "redis://h:70000", "redis://h/s3cret", "redis://h?password=s3cret", "redis://:s3cret@",
            "redis://[::1") {
    redis_address read;
    kiln_error *error = nullptr;
    ck_assert_msg(!redis_address_parse(test_memory, *url, &read, &error), "%s", *url);
    assert_lacks(kiln_error_text(error), "s3cret");
    assert_error(&error, KILN_ERROR_INPUT, "redis://");
  }
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(an_address_is_read, addresses);
  ADD(a_bad_one_is_refused_without_being_quoted);
}
