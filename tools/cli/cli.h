// What the verbs share. The tool uses the public API alone.
#pragma once

#include "kiln/kiln.h"

#include <jansson.h>
#include <stdio.h>

enum { EXIT_OK, EXIT_FAILED, EXIT_USAGE };
enum { OPERAND_LIMIT = 2 };

// A list that ends in NULL, with room for every argument of the command line.
typedef struct list {
  const char **items;
  size_t count;
} list;

typedef enum flag_kind {
  FLAG_SWITCH,        // sets a bool
  FLAG_TEXT,          // sets a const char *
  FLAG_OPTIONAL_TEXT, // the same, to "" without a value
  FLAG_LIST           // adds to a list
} flag_kind;

typedef struct flag {
  const char *name;
  char letter;
  flag_kind kind;
  void *value;
  const char *placeholder;
  const char *help;
} flag;

typedef struct command {
  const struct verb *verb;
  int argc;
  char **argv;
  bool json;
  kiln_options options;
  const char *operands[OPERAND_LIMIT];
  list more_operands; // all of them, for a verb whose first ends in "..."
  list packs;
  char **after_dashes;  // ends in NULL
  const char **storage; // of its lists
  kiln *k;
} command;

typedef struct verb {
  const char *name;
  const char *operands[OPERAND_LIMIT]; // their names; one in [brackets] may be left out
  const char *after_dashes;            // what may follow "--", or NULL for more operands
  const char *summary;
  int (*run)(command *call);
} verb;

int run_compile(command *call);
int run_prewarm(command *call);
int run_run(command *call);
int run_tune(command *call);
int run_list(command *call);
int run_show(command *call);
int run_diff(command *call);
int run_stats(command *call);
int run_why(command *call);
int run_verify(command *call);
int run_prune(command *call);
int run_remove(command *call);
int run_export(command *call);
int run_import(command *call);
int run_replay(command *call);
int run_exec(command *call);
int run_doctor(command *call);

// ---- arguments.c. These exit on bad usage, and after --help. ----

#define TARGET_RULES_FLAG(call)                                                                    \
  {"target-rules", 0,                                                                              \
   FLAG_TEXT,      &(call)->options.target_rules,                                                  \
   "FILE",         "More options per architecture (KILN_TARGET_RULES)"}

#define INSPECT_PACK_FLAG(call)                                                                    \
  {"pack",    0,                                                                                   \
   FLAG_TEXT, &(call)->options.inspect_pack,                                                       \
   "FILE",    "Read this pack in place of the cache"}

#define USE_PACKS_FLAGS(call)                                                                      \
  {"pack",         0,      FLAG_LIST,                                                              \
   &(call)->packs, "FILE", "A pack to take code from; repeat for more (KILN_PACKS)"},              \
      {"strict",    0,                                                                             \
       FLAG_SWITCH, &(call)->options.strict,                                                       \
       nullptr,     "Fail rather than compile (KILN_STRICT)"}

// `flags` ends in an entry with no name; the flags that every verb has are added.
void parse_arguments(command *call, const flag *flags);
void parse_arguments_with(command *call, const flag *flags, const flag *more);
// 0 for NULL; else 1 more than the index of `text` among `choices`.
unsigned parse_choice(command *call, const char *flag_name, const char *text,
                      const char *const *choices);
// 0 for NULL; else a number above 0.
double parse_positive(command *call, const char *flag_name, const char *text, bool whole);

// 0 for NULL.
uint64_t parse_size(command *call, const char *flag_name, const char *text);

// 0 for NULL.
int parse_device(command *call, const char *text);

// ---- request.c ----

// Parses the arguments, and returns the file that -o names, or NULL.
const char *parse_request(command *call, kiln_request *request);

// ---- filter.c ----

// Parses the arguments with the filters' flags added. Returns whether any of those was given.
bool parse_filter(command *call, const flag *more, kiln_filter *filter);

// For a verb whose --target means something else.
bool parse_filter_naming_target(command *call, const char *target_flag, const flag *more,
                                kiln_filter *filter);

// ---- progress.c ----

typedef struct many_flags {
  kiln_prewarm_options options;
  list targets;
  const char *jobs, *timeout;
} many_flags;

// clang-format off
#define MANY_FLAGS(call, given)                                                                    \
  {"jobs", 'j', FLAG_TEXT, &(given).jobs, "N", "Compilers at once (default: the usable CPUs)"},    \
  {"dry-run", 0, FLAG_SWITCH, &(given).options.dry_run, nullptr, "List what would be compiled"},      \
  {"pack", 0, FLAG_TEXT, &(given).options.pack, "FILE", "Write the code to a pack too"},           \
  {"sources", 0, FLAG_SWITCH, &(given).options.pack_sources, nullptr, "Put the sources in that pack"},\
  {"timeout", 0, FLAG_TEXT, &(given).timeout, "SECONDS", "The limit for each (default 600)"},      \
  TARGET_RULES_FLAG(call)
// clang-format on

typedef kiln_counts compile_many(kiln *k, const kiln_prewarm_options *options, const void *user,
                                 kiln_error **error);
int run_with_progress(command *call, const many_flags *given, compile_many *run, const void *user);

// ---- failure.c ----

// Prints the message, as JSON too if that was asked for, and returns `status`.
[[gnu::format(printf, 3, 4)]] int fail(const command *call, int status, const char *format, ...);
// Reports and clears the error, and returns the exit status for it.
int fail_with(const command *call, kiln_error **error);
json_t *json_of_error(const kiln_error *error);

// ---- output.c ----

// Writes text from users and compilers with its control characters made visible.
void print_text(FILE *stream, const char *text);
void print_list(FILE *stream, const char *const *items, const char *separator);
// Pads the text to a column of a table.
void print_cell(const char *text, int width);
// Prints "LABEL   " at the start of a line of a report.
void print_label(const char *label);
void print_field(const char *label, const char *text);
void print_list_field(const char *label, const char *const *items, const char *separator);
void print_size(uint64_t bytes);
// Prints the value and frees it.
void print_json(json_t *value);
json_t *json_of_text(const char *text);
json_t *json_of_list(const char *const *items);
json_t *json_of_params(const char *const *params);

// ---- entries.c ----

// NULL for other languages than HIP.
const char *dialect_name(const kiln_code *code);
const char *origin_name(const kiln_code *code);
json_t *json_of_entry(const kiln_entry *entry);
json_t *json_of_code(const kiln_code *code);
json_t *json_of_device(const kiln_device *device);
void print_device(const kiln_device *device);
void print_kernel(const kiln_metadata *kernel);
// Returns an exit status. `path` may be NULL.
int write_code(const command *call, const kiln_code *code, const char *path);

// ---- tune_report.c ----

json_t *json_of_tuning(const char *kernel, const kiln_tuning *tuning);
// These take what that gives. The first prints at most so many variants.
void print_tuning_chart(const json_t *tuning, size_t most);
void print_tunings_as_csv(const json_t *tunings);
