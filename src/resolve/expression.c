#include "resolve/expression.h"

#include "resolve/params.h"

#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>

typedef struct binary_operator {
  const char *spelling;
  int precedence;
} binary_operator;

// Longer spellings come first.
static const binary_operator operators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7},
                                            {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},
                                            {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},
                                            {"*", 10}, {"/", 10}, {"%", 10}};

typedef enum node_kind { NUMBER, ARGUMENT, NOT_A_NUMBER, UNARY, BINARY, CONDITIONAL } node_kind;

struct expression {
  node_kind kind;
  int64_t value;    // a number, or an argument's index
  const char *text; // an operator, or the parameter that is not a number
  const expression *operands[3];
  int height;
};

typedef struct parser {
  arena *memory;
  const char *start, *at;
  const scope *names;
  int depth;
  kiln_error **error;
} parser;

// Stands in after an error, so that parsing can wind down.
static const expression nothing;

static const expression *parse_conditional(parser *in);

static const expression *reject(parser *in, const char *cause) {
  error_set(in->error, KILN_ERROR_INPUT, "%s at column %td", cause, in->at - in->start + 1);
  return &nothing;
}

static const expression *node(parser *in, expression made) {
  for (size_t i = 0; i < COUNT_OF(made.operands) && made.operands[i]; i++)
    if (made.operands[i]->height >= made.height) made.height = made.operands[i]->height + 1;
  if (made.height > EXPRESSION_DEPTH_LIMIT) return reject(in, "the nesting is too deep");
  expression *kept = arena_alloc(in->memory, sizeof *kept);
  return arena_check(in->memory, in->error) && kept ? memcpy(kept, &made, sizeof made) : &nothing;
}

static bool accept(parser *in, const char *token) {
  in->at += strspn(in->at, " \t\r\n");
  if (*in->error || !text_starts(in->at, token)) return false;
  in->at += strlen(token);
  return true;
}

static const expression *parse_number(parser *in) {
  const bool binary = strncasecmp(in->at, "0b", 2) == 0 && in->at[2] && strchr("01", in->at[2]);
  char *end = nullptr;
  errno = 0;
  const int64_t value = binary ? strtoll(in->at + 2, &end, 2) : strtoll(in->at, &end, 0);
  if (errno) return reject(in, "a number is too large");
  end += strspn(end, "uUlL");
  if (identifier_char(*end) || *end == '.') return reject(in, "expected an integer");
  in->at = end;
  return node(in, (expression){NUMBER, value});
}

// A value that is not an integer is an error only if it comes to be read.
static const expression *parse_parameter(parser *in, const char *param) {
  expression made = {NUMBER, .text = param};
  kiln_error *cause = nullptr;
  if (!expression_evaluate(param_value(param), (strings){}, &made.value, &cause))
    made.kind = NOT_A_NUMBER;
  kiln_error_clear(&cause);
  return node(in, made);
}

static const expression *parse_name(parser *in) {
  const char *name = arena_copy(in->memory, in->at, identifier_size(in->at));
  in->at += identifier_size(in->at);
  EACH(argument, in->names->arguments)
    if (text_equal(*argument, name))
      return node(in, (expression){ARGUMENT, argument - in->names->arguments.items});
  const char *const *param = params_find(in->names->params, name, strlen(name));
  if (param) return parse_parameter(in, *param);
  if (text_equal(name, "true") || text_equal(name, "false"))
    return node(in, (expression){NUMBER, *name == 't'});
  params_reject_unknown(in->names->params, name, strlen(name), in->error);
  return &nothing;
}

static const expression *descend(parser *in, const expression *(*parse)(parser *)) {
  if (in->depth == EXPRESSION_DEPTH_LIMIT) return reject(in, "the nesting is too deep");
  in->depth++;
  const expression *parsed = parse(in);
  in->depth--;
  return parsed;
}

static const expression *parse_operand(parser *in) {
  static const char *const unary[] = {"!", "~", "+", "-", nullptr};
  EACH_LISTED(sign, unary)
    if (accept(in, *sign))
      return node(in, (expression){UNARY, 0, *sign, {descend(in, parse_operand)}});
  if (accept(in, "(")) {
    const expression *inner = descend(in, parse_conditional);
    return accept(in, ")") ? inner : reject(in, "expected ')'");
  }
  if (*in->at >= '0' && *in->at <= '9') return parse_number(in);
  return identifier_size(in->at) ? parse_name(in) : reject(in, "expected a number or a name");
}

static const binary_operator *accept_operator(parser *in, int lowest) {
  const char *before = in->at;
  for (size_t i = 0; i < COUNT_OF(operators); i++) {
    if (!accept(in, operators[i].spelling)) continue;
    if (operators[i].precedence >= lowest) return &operators[i];
    break;
  }
  in->at = before;
  return nullptr;
}

static const expression *parse_binary(parser *in, int lowest) {
  const expression *left = parse_operand(in);
  for (const binary_operator *found; (found = accept_operator(in, lowest));)
    left = node(
        in,
        (expression){BINARY, 0, found->spelling, {left, parse_binary(in, found->precedence + 1)}});
  return left;
}

static const expression *parse_conditional(parser *in) {
  const expression *condition = parse_binary(in, 1);
  if (!accept(in, "?")) return condition;
  const expression *if_true = descend(in, parse_conditional);
  if (!accept(in, ":")) return reject(in, "expected ':'");
  return node(in, (expression){CONDITIONAL,
                               .operands = {condition, if_true, descend(in, parse_conditional)}});
}

formula expression_parse(arena *memory, const char *text, const scope *names, kiln_error **error) {
  if (strnlen(text, EXPRESSION_SIZE_LIMIT + 1) > EXPRESSION_SIZE_LIMIT)
    error_set(error, KILN_ERROR_INPUT, "\"%.40s...\" is longer than the limit of %d characters",
              text, EXPRESSION_SIZE_LIMIT);
  if (*error) return (formula){text, &nothing};
  parser in = {.memory = memory, .start = text, .at = text, .names = names, .error = error};
  const expression *root = parse_conditional(&in);
  if (accept(&in, "") && *in.at) reject(&in, "expected an operator");
  error_add_context(error, "in \"%.200s\"", text);
  return (formula){text, root};
}

typedef struct runner {
  const int64_t *arguments;
  kiln_error **error;
} runner;

static int64_t fault(runner *in, const char *cause) {
  error_set(in->error, KILN_ERROR_INPUT, "%s", cause);
  return 0;
}

static int64_t shift(runner *in, bool left, int64_t a, int64_t b) {
  int64_t value = 0;
  if (b < 0 || b > 63) return fault(in, "a shift count is out of range");
  if (!left) return a >> b;
  return ckd_mul(&value, a, UINT64_C(1) << b) ? fault(in, "overflow") : value;
}

static int64_t apply(runner *in, const char *spelling, int64_t a, int64_t b) {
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
    return ckd_add(&value, a, b) ? fault(in, "overflow") : value;
  case '-':
    return ckd_sub(&value, a, b) ? fault(in, "overflow") : value;
  case '*':
    return ckd_mul(&value, a, b) ? fault(in, "overflow") : value;
  default:
    if (b == 0) return fault(in, "division by zero");
    if (a == INT64_MIN && b == -1) return fault(in, "overflow");
    return spelling[0] == '/' ? a / b : a % b;
  }
}

static int64_t run(runner *in, const expression *at) {
  if (at->kind == NUMBER) return at->value;
  if (at->kind == ARGUMENT) return in->arguments[at->value];
  if (at->kind == NOT_A_NUMBER) {
    error_set(in->error, KILN_ERROR_INPUT, "%s is not an integer", at->text);
    return 0;
  }
  const int64_t first = run(in, at->operands[0]);
  if (at->kind == CONDITIONAL) return run(in, at->operands[first ? 1 : 2]);
  if (at->kind == UNARY)
    return *at->text == '!' ? !first : *at->text == '~' ? ~first : apply(in, at->text, 0, first);
  if (at->text[1] == (first ? '|' : '&')) return first != 0;
  return apply(in, at->text, first, run(in, at->operands[1]));
}

bool expression_run(const formula *parsed, const int64_t *arguments, int64_t *value,
                    kiln_error **error) {
  *value = run(&(runner){arguments, error}, parsed->root);
  if (*error) error_add_context(error, "in \"%.200s\"", parsed->text);
  return !*error;
}

bool expression_evaluate(const char *text, strings params, int64_t *value, kiln_error **error) {
  static const int64_t no_arguments[1];
  arena memory = {};
  const formula parsed = expression_parse(&memory, text, &(scope){params}, error);
  const bool evaluated = !*error && expression_run(&parsed, no_arguments, value, error);
  arena_free(&memory);
  return evaluated;
}
