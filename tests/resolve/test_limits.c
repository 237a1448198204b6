#include "resolve/variants.h"
#include "support/units.h"

#include <unistd.h>

// `piece` takes its number twice.
static const char *repeated(const char *piece, int count) {
  buffer text = {};
  for (int i = 0; i < count; i++) buffer_format(&text, piece, i, i);
  return buffer_finish(&text, test_memory).data;
}

static void assert_manifest_refused(const char *text, const char *part) {
  kiln_error *error = nullptr;
  write_file("m.yaml", text);
  const manifest *read = manifest_read(test_memory, "m.yaml", &error);
  if (read) variants_check_limits(read, &error);
  assert_error(&error, KILN_ERROR_INPUT, part);
}

START_TEST(a_manifest_past_a_limit_is_refused) {
  assert_manifest_refused(repeated("# %d %60d\n", 70000), "4 MiB");
  assert_manifest_refused(format("targets:\n%s", repeated("- &a%d gfx%d\n", 5000)), "anchors");
  assert_manifest_refused(
      format("kernels:\n  k:\n    source: k.hip\n    require: [\"1%5000s\"]\n", "+ 1"),
      "4096 characters");
  const char *values = repeated("1%d%d, ", 999);
  const char *kernel =
      format("  k%%d: {source: k%%d.hip, tune: {A: [%s0], B: [%s0]}}\n", values, values);
  assert_manifest_refused(format("kernels:\n%s", repeated(kernel, 11)),
                          "more than 10000000 combinations");
}
END_TEST

START_TEST(a_request_past_a_limit_is_refused) {
  kiln_error *error = nullptr;
  const char *const *many =
      strings_split(test_memory, format("%slast", repeated("n%d_%d ", 4096)), " ").items;
  ck_assert_ptr_null(try_resolving(KILN_REQUEST(.params = many), &error));
  assert_error(&error, KILN_ERROR_INPUT, "more than 4096 parameters");
  ck_assert_ptr_null(try_resolving(KILN_REQUEST(.entries = many), &error));
  assert_error(&error, KILN_ERROR_INPUT, "more than 4096 entry points");
  ck_assert_ptr_null(try_resolving(KILN_REQUEST(.file = "/dev/zero"), &error));
  assert_error(&error, KILN_ERROR_INPUT, "64 MiB");
  write_file("huge.hip", "");
  ck_assert_int_eq(truncate("huge.hip", 300 << 20), 0);
  ck_assert_ptr_null(try_resolving(KILN_REQUEST(.file = "huge.hip"), &error));
  assert_error(&error, KILN_ERROR_INPUT, "256 MiB");
}
END_TEST

void tests(TCase *all) {
  ADD(a_manifest_past_a_limit_is_refused);
  ADD(a_request_past_a_limit_is_refused);
}
