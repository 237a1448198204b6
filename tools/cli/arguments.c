// One table of flags gives a verb both its parsing and its --help.
#include "cli.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_LIMIT = 32, FIRST_LONG_CODE = 256, HELP_COLUMN = 30 };
constexpr int LARGEST_NUMBER = 1000000;

typedef struct flag_table {
  flag flags[FLAG_LIMIT];
  struct option long_options[FLAG_LIMIT + 1];
  char letters[2 * FLAG_LIMIT + 3];
  int count;
} flag_table;

static void add_flags(flag_table *table, const flag *flags) {
  for (; flags->name; flags++) {
    const int argument = flags->kind == FLAG_SWITCH          ? no_argument
                         : flags->kind == FLAG_OPTIONAL_TEXT ? optional_argument
                                                             : required_argument;
    const int code = flags->letter ? flags->letter : FIRST_LONG_CODE + table->count;
    table->long_options[table->count] = (struct option){flags->name, argument, nullptr, code};
    table->flags[table->count++] = *flags;
    char *end = strchr(table->letters, '\0');
    if (flags->letter) *end++ = flags->letter;
    if (flags->letter && argument) *end = ':';
  }
}

static void print_help(const verb *about, const flag_table *table) {
  printf("Usage: kiln %s", about->name);
  for (size_t i = 0; i < OPERAND_LIMIT && about->operands[i]; i++)
    printf(" %s", about->operands[i]);
  printf(" [OPTION]...%s%s\n\n%s.\n\n", about->after_dashes ? " " : "",
         about->after_dashes ? about->after_dashes : "", about->summary);
  for (const flag *each = table->flags; each < table->flags + table->count; each++) {
    int width = each->letter ? printf("  -%c, ", each->letter) : printf("      ");
    width += printf("--%s", each->name);
    if (each->placeholder)
      width += printf(each->kind == FLAG_OPTIONAL_TEXT ? "[=%s]" : " %s", each->placeholder);
    printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", each->help);
  }
}

static void set_flag(const flag *given, const char *text) {
  list *items = given->value;
  if (given->kind == FLAG_SWITCH)
    *(bool *)given->value = true;
  else if (given->kind == FLAG_LIST)
    items->items[items->count++] = text;
  else
    *(const char **)given->value = text ? text : "";
}

static void make_room_for_lists(command *call, const flag_table *table) {
  const size_t room = (size_t)call->argc + 1;
  call->storage = calloc(room * (FLAG_LIMIT + 1), sizeof *call->storage);
  if (!call->storage) exit(fail(call, EXIT_FAILED, "out of memory"));
  call->more_operands = (list){call->storage + FLAG_LIMIT * room, 0};
  for (int i = 0; i < table->count; i++)
    if (table->flags[i].kind == FLAG_LIST)
      *(list *)table->flags[i].value = (list){call->storage + (size_t)i * room, 0};
}

// The index of the first operand that is still wanted, or OPERAND_LIMIT.
static size_t next_operand(const command *call) {
  size_t i = 0;
  while (i < OPERAND_LIMIT && (call->operands[i] || !call->verb->operands[i])) i++;
  return i;
}

static void take_operand(command *call, const char *text) {
  const bool takes_many = call->verb->operands[0] && strstr(call->verb->operands[0], "...");
  const size_t i = takes_many ? 0 : next_operand(call);
  if (takes_many) call->more_operands.items[call->more_operands.count++] = text;
  if (i == OPERAND_LIMIT)
    exit(fail(call, EXIT_USAGE, "unexpected argument '%s'; see 'kiln %s --help'", text,
              call->verb->name));
  call->operands[i] = text;
}

static void reject_option(command *call, int code, const char *argument) {
  if (code == ':') exit(fail(call, EXIT_USAGE, "%s needs a value", argument));
  if (optopt && argument[1] == '-')
    exit(fail(call, EXIT_USAGE, "%.*s takes no value", (int)strcspn(argument, "="), argument));
  exit(fail(call, EXIT_USAGE, "unknown option %s; %ssee 'kiln %s --help'", argument,
            call->verb->after_dashes && call->verb->operands[0]
                ? "the compiler's options go after --; "
                : "",
            call->verb->name));
}

// All from the program's name on is the program's, and so is the toolchain.
static bool runs_a_program(const verb *about) { return about->after_dashes && !about->operands[0]; }

void parse_arguments(command *call, const flag *flags) {
  parse_arguments_with(call, flags, (const flag[]){{}});
}

void parse_arguments_with(command *call, const flag *flags, const flag *more) {
  bool help = false;
  const flag toolchains[] = {
      {"rocm", 0, FLAG_TEXT, &call->options.rocm, "PREFIX", "The toolchain to use (KILN_ROCM)"},
      {"cuda", 0, FLAG_TEXT, &call->options.cuda, "PREFIX",
       "The toolkit for NVIDIA targets (KILN_CUDA)"},
      {}};
  const flag common[] = {{"cache", 0, FLAG_TEXT, &call->options.cache_dir, "DIR",
                          "The cache's folder (KILN_CACHE_DIR)"},
                         {"json", 0, FLAG_SWITCH, &call->json, nullptr, "Print one JSON value"},
                         {"help", 'h', FLAG_SWITCH, &help, nullptr, "Print this help"},
                         {}};
  // '-' returns operands in order, as code 1; ':' tells a missing value from an unknown option.
  flag_table table = {.letters = "-:"};
  add_flags(&table, flags);
  add_flags(&table, more);
  if (!runs_a_program(call->verb)) add_flags(&table, toolchains);
  add_flags(&table, common);
  make_room_for_lists(call, &table);

  for (int at = 1, code; (code = getopt_long(call->argc, call->argv, table.letters,
                                             table.long_options, nullptr)) != -1;
       at = optind) {
    if (code == '?' || code == ':') reject_option(call, code, call->argv[at]);
    if (code == 1 && runs_a_program(call->verb)) {
      optind = at;
      break;
    }
    if (code == 1) take_operand(call, optarg);
    for (int i = 0; i < table.count; i++)
      if (table.long_options[i].val == code) set_flag(&table.flags[i], optarg);
  }
  if (help) {
    print_help(call->verb, &table);
    exit(EXIT_OK);
  }
  if (call->packs.count) call->options.packs = call->packs.items;
  call->after_dashes = call->argv + optind;
  while (!call->verb->after_dashes && *call->after_dashes)
    take_operand(call, *call->after_dashes++);
  const size_t missing = next_operand(call);
  if (missing < OPERAND_LIMIT && *call->verb->operands[missing] != '[')
    exit(fail(call, EXIT_USAGE, "%s is missing; see 'kiln %s --help'",
              call->verb->operands[missing], call->verb->name));
}

unsigned parse_choice(command *call, const char *flag_name, const char *text,
                      const char *const *choices) {
  char listed[128] = "";
  for (unsigned i = 0; text && choices[i]; i++) {
    if (strcasecmp(text, choices[i]) == 0) return i + 1;
    const size_t used = strlen(listed);
    snprintf(listed + used, sizeof listed - used, "%s%s", i ? " or " : "", choices[i]);
  }
  if (text) exit(fail(call, EXIT_USAGE, "%s takes %s, not '%s'", flag_name, listed, text));
  return 0;
}

double parse_positive(command *call, const char *flag_name, const char *text, bool whole) {
  if (!text) return 0;
  char *end = nullptr;
  const double number = whole ? (double)strtol(text, &end, 10) : strtod(text, &end);
  if (*end || !(number > 0 && number <= LARGEST_NUMBER))
    exit(fail(call, EXIT_USAGE, "%s takes a %snumber above 0 and up to %d, not '%s'", flag_name,
              whole ? "whole " : "", LARGEST_NUMBER, text));
  return number;
}

uint64_t parse_size(command *call, const char *flag_name, const char *text) {
  uint64_t size = 0;
  if (text && !kiln_parse_size(text, &size))
    exit(fail(call, EXIT_USAGE, "%s takes a size such as 4096, 500M or 1.5G, not '%s'", flag_name,
              text));
  return size;
}

int parse_device(command *call, const char *text) {
  char *end = nullptr;
  const long device = text ? strtol(text, &end, 10) : 0;
  if (text && (*end || end == text || device != (int)device))
    exit(fail(call, EXIT_USAGE, "--device takes a number from 0, not '%s'", text));
  return (int)device;
}
