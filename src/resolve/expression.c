#include "resolve/expression.h"

#include "resolve/params.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
  const char *start, *at;
  const scope *names;
  int depth;
  kiln_error **error;
} parser;

typedef struct binary_operator {
  const char *spelling;
  int precedence;
} binary_operator;

// Longer spellings come first.
static const binary_operator operators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7},
                                            {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},
                                            {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},
                                            {"*", 10}, {"/", 10}, {"%", 10}};

// Throughout, `live` is false in a branch that C would not evaluate: it is parsed and gives 0.
static int64_t parse_conditional(parser *in, bool live);

static int64_t reject(parser *in, const char *cause) {
  error_set(in->error, KILN_ERROR_INPUT, "%s at column %td", cause, in->at - in->start + 1);
  return 0;
}

static bool accept(parser *in, const char *token) {
  in->at += strspn(in->at, " \t\r\n");
  if (*in->error || !text_starts(in->at, token)) return false;
  in->at += strlen(token);
  return true;
}

static int64_t parse_number(parser *in) {
  const bool binary = strncasecmp(in->at, "0b", 2) == 0 && in->at[2] && strchr("01", in->at[2]);
  char *end = NULL;
  errno = 0;
  const int64_t value = binary ? strtoll(in->at + 2, &end, 2) : strtoll(in->at, &end, 0);
  if (errno) return reject(in, "a number is too large");
  end += strspn(end, "uUlL");
  if (identifier_char(*end) || *end == '.') return reject(in, "expected an integer");
  in->at = end;
  return value;
}

static int64_t value_of(parser *in, const char *param) {
  int64_t value = 0;
  kiln_error *cause = NULL;
  if (!expression_evaluate(param_value(param), &(scope){0}, &value, &cause))
    error_set(in->error, KILN_ERROR_INPUT, "%s is not an integer", param);
  kiln_error_clear(&cause);
  return value;
}

static int64_t parse_name(parser *in, bool live) {
  const char *name = in->at;
  const size_t size = identifier_size(name);
  in->at += size;
  EACH(number, in->names->numbers)
    if (strncmp(number->name, name, size) == 0 && !number->name[size]) return number->value;
  const char *const *param = params_find(in->names->params, name, size);
  if (param) return live ? value_of(in, *param) : 0;
  if (size == strlen("true") && text_starts(name, "true")) return 1;
  if (size == strlen("false") && text_starts(name, "false")) return 0;
  params_reject_unknown(in->names->params, name, size, in->error);
  return 0;
}

static int64_t parse_unary(parser *in, bool live);

static int64_t parse_operand(parser *in, bool live) {
  if (accept(in, "!")) return !parse_unary(in, live);
  if (accept(in, "~")) return ~parse_unary(in, live);
  if (accept(in, "+")) return parse_unary(in, live);
  if (accept(in, "-")) {
    const int64_t value = parse_unary(in, live);
    return value == INT64_MIN ? reject(in, "overflow") : -value;
  }
  if (accept(in, "(")) {
    const int64_t value = parse_conditional(in, live);
    return accept(in, ")") ? value : reject(in, "expected ')'");
  }
  if (*in->at >= '0' && *in->at <= '9') return parse_number(in);
  return identifier_size(in->at) ? parse_name(in, live) : reject(in, "expected a number or a name");
}

static int64_t descend(parser *in, int64_t (*parse)(parser *, bool), bool live) {
  if (in->depth == EXPRESSION_DEPTH_LIMIT) return reject(in, "the nesting is too deep");
  in->depth++;
  const int64_t value = parse(in, live);
  in->depth--;
  return value;
}

static int64_t parse_unary(parser *in, bool live) { return descend(in, parse_operand, live); }

static int64_t shift(parser *in, bool left, int64_t a, int64_t b) {
  int64_t value = 0;
  if (b < 0 || b > 63) return reject(in, "a shift count is out of range");
  if (!left) return a >> b;
  return __builtin_mul_overflow(a, UINT64_C(1) << b, &value) ? reject(in, "overflow") : value;
}

static int64_t apply(parser *in, const char *spelling, int64_t a, int64_t b) {
  const bool doubled = spelling[1] == spelling[0], or_equal = spelling[1] == '=';
  int64_t value = 0;
  switch (spelling[0]) {
  case '|':
    return doubled ? a || b : a | b;
  case '&':
    return doubled ? a && b : a & b;
  case '^':
    return a ^ b;
  case '=':
    return a == b;
  case '!':
    return a != b;
  case '<':
    return doubled ? shift(in, true, a, b) : a < b || (or_equal && a == b);
  case '>':
    return doubled ? shift(in, false, a, b) : a > b || (or_equal && a == b);
  case '+':
    return __builtin_add_overflow(a, b, &value) ? reject(in, "overflow") : value;
  case '-':
    return __builtin_sub_overflow(a, b, &value) ? reject(in, "overflow") : value;
  case '*':
    return __builtin_mul_overflow(a, b, &value) ? reject(in, "overflow") : value;
  default:
    if (b == 0) return reject(in, "division by zero");
    if (a == INT64_MIN && b == -1) return reject(in, "overflow");
    return spelling[0] == '/' ? a / b : a % b;
  }
}

static const binary_operator *accept_operator(parser *in, int lowest) {
  const char *before = in->at;
  accept(in, "");
  for (size_t i = 0; *in->at && i < COUNT_OF(operators); i++) {
    if (*in->at != *operators[i].spelling || !accept(in, operators[i].spelling)) continue;
    if (operators[i].precedence >= lowest) return &operators[i];
    break;
  }
  in->at = before;
  return NULL;
}

static int64_t parse_binary(parser *in, int lowest, bool live) {
  int64_t left = parse_unary(in, live);
  for (const binary_operator *found; (found = accept_operator(in, lowest));) {
    const bool decided = text_equal(found->spelling, left ? "||" : "&&");
    const int64_t right = parse_binary(in, found->precedence + 1, live && !decided);
    left = live ? apply(in, found->spelling, left, right) : 0;
  }
  return left;
}

static int64_t parse_conditional(parser *in, bool live) {
  const int64_t condition = parse_binary(in, 1, live);
  if (!accept(in, "?")) return condition;
  const int64_t if_true = descend(in, parse_conditional, live && condition);
  if (!accept(in, ":")) return reject(in, "expected ':'");
  const int64_t if_false = descend(in, parse_conditional, live && !condition);
  return condition ? if_true : if_false;
}

static int64_t parse_whole(const char *text, const scope *names, bool live, kiln_error **error) {
  parser in = {.start = text, .at = text, .names = names, .error = error};
  const int64_t value = parse_conditional(&in, live);
  if (accept(&in, "") && *in.at) reject(&in, "expected an operator");
  error_add_context(error, "in \"%.200s\"", text);
  return value;
}

bool expression_evaluate(const char *text, const scope *names, int64_t *value, kiln_error **error) {
  *value = parse_whole(text, names, true, error);
  return !*error;
}

bool expression_check(const char *text, const scope *names, kiln_error **error) {
  parse_whole(text, names, false, error);
  return !*error;
}
