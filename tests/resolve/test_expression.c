#include "resolve/expression.h"
#include "support/units.h"

#include <inttypes.h>

static const char *params[] = {"A=6", "B=-4", "AREA=4*8", "T=float", nullptr};

static int64_t evaluated(const char *text, kiln_error **error) {
  int64_t value = 0;
  expression_evaluate(text, (strings){params, LENGTH(params) - 1}, &value, error);
  return value;
}

static const struct {
  const char *text;
  int64_t value;
} answers[] = {{"1 + 2 * 3 << 1", 14},
               {"A - B - 1", 9},
               {"B / 3", -1},
               {"B % 3", -1},
               {"1 | 2 ^ 3 & 5", 3},
               {"1 < 2 == 1", 1},
               {"0x10 + 010 + 0b11 + 2ull", 29},
               {"0 ? 1 : 0 ? 2 : 3", 3},
               {"!A || ~B == 3", 1},
               {"64 / AREA", 2},
               {"0 && 1 / 0", 0},
               {"1 || T", 1},
               {"true + false", 1},
               {"- - A >= +6", 1}};

START_TEST(follows_c) {
  kiln_error *error = nullptr;
  ck_assert_int_eq(evaluated(answers[_i].text, &error), answers[_i].value);
  assert_no_error(error);
}
END_TEST

static const char *const mistakes[][2] = {{"", "expected a number"},
                                          {"A +", "expected a number or a name at column 4"},
                                          {"(A", "expected ')'"},
                                          {"A = 6", "expected an operator at column 3"},
                                          {"A ? 1", "expected ':'"},
                                          {"1.5", "expected an integer"},
                                          {"09", "expected an integer"},
                                          {"AREX > 1", "did you mean 'AREA'"},
                                          {"T == 1", "T=float is not an integer"},
                                          {"1 % (A - 6)", "division by zero"},
                                          {"1 << 63", "overflow"},
                                          {"1 << -1", "out of range"},
                                          {"9223372036854775807 + 1", "overflow"},
                                          {"99999999999999999999", "too large"}};

START_TEST(mistakes_are_named) {
  kiln_error *error = nullptr;
  evaluated(mistakes[_i][0], &error);
  assert_error(&error, KILN_ERROR_INPUT, mistakes[_i][1]);
}
END_TEST

START_TEST(deep_nesting_is_refused) {
  for (const char *const *piece = KILN_LIST("(", "!", "1?1:", "1+"); *piece; piece++) {
    buffer text = {};
    kiln_error *error = nullptr;
    for (int i = 0; i < 1000; i++) buffer_add_text(&text, *piece);
    evaluated(buffer_finish(&text, test_memory).data, &error);
    assert_error(&error, KILN_ERROR_INPUT, "too deep");
  }
}
END_TEST

static void add_random_expression(buffer *out, int depth) {
  static const char *const binary[] = {"+", "-", "*", "<",  "<=", ">",     ">=",    "==",   "!=",
                                       "&", "|", "^", "&&", "||", "? 3 :", "/ 3 +", "% 5 -"};
  if (!depth) {
    buffer_format(out, "%c %u", " !~-"[random_below(4)], random_below(10));
    return;
  }
  const bool bracketed = !random_below(3);
  buffer_add_text(out, bracketed ? "(" : "");
  add_random_expression(out, depth - 1);
  buffer_format(out, " %s ", binary[random_below(LENGTH(binary))]);
  add_random_expression(out, (int)random_below((unsigned)depth));
  buffer_add_text(out, bracketed ? ")" : "");
}

START_TEST(agrees_with_the_c_preprocessor) {
  buffer program = {};
  for (int round = 0; round < 2000; round++) {
    buffer text = {};
    kiln_error *error = nullptr;
    add_random_expression(&text, 4);
    const int64_t value = evaluated(text.data, &error);
    assert_no_error(error);
    buffer_format(&program, "#if (%s) != %" PRId64 "\n#error %s\n#endif\n", text.data, value,
                  text.data);
    buffer_free(&text);
  }
  write_file("check.c", buffer_finish(&program, test_memory).data);
  const outcome checked = RUN(KILN_C_COMPILER, "-E", "check.c");
  ck_assert_msg(checked.status == 0, "%.1000s", checked.err);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(follows_c, answers);
  ADD_FOR_EACH(mistakes_are_named, mistakes);
  ADD(deep_nesting_is_refused);
  ADD(agrees_with_the_c_preprocessor);
}
