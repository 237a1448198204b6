#include "cli.h"

#include <string.h>
#include <time.h>

enum { KEY_DIGITS = 12, WIDEST_COLUMN = 40 };
// The table's columns are as wide as its first rows need, so that it starts at once.
enum { ROWS_MEASURED = 1000 };

typedef struct listing {
  size_t count, limit;
  int kernel_width, target_width;
  time_t now;
} listing;

static int widen(int width, const char *text) {
  const int size = (int)strnlen(text, WIDEST_COLUMN);
  return size > width ? size : width;
}

static bool measure_row(void *user, const kiln_entry *entry) {
  listing *table = user;
  table->kernel_width = widen(table->kernel_width, entry->kernel);
  table->target_width = widen(table->target_width, entry->target);
  table->count++;
  return table->count < ROWS_MEASURED && table->count != table->limit;
}

static void print_age(time_t now, time_t then) {
  const double seconds = difftime(now, then);
  if (!then)
    printf("%5s", "-");
  else if (seconds < 120)
    printf("%4.0fs", seconds > 0 ? seconds : 0);
  else if (seconds < 7200)
    printf("%4.0fm", seconds / 60);
  else
    printf("%4.0f%c", seconds / (seconds < 172800 ? 3600 : 86400), seconds < 172800 ? 'h' : 'd');
}

static bool print_row(void *user, const kiln_entry *entry) {
  listing *table = user;
  char key[KEY_DIGITS + 1];
  snprintf(key, sizeof key, "%s", entry->key);
  print_cell(key, KEY_DIGITS);
  print_cell(entry->kernel, table->kernel_width);
  print_cell(entry->target, table->target_width);
  printf("%8zu ", entry->size);
  print_age(table->now, entry->created);
  putchar(' ');
  print_age(table->now, entry->used);
  fputs(*entry->params ? "  " : "", stdout);
  print_list(stdout, entry->params, " ");
  return putchar('\n') != EOF && ++table->count != table->limit;
}

// The array is printed as it is read, so a large cache needs no more memory than a small one.
static bool print_element(void *user, const kiln_entry *entry) {
  listing *table = user;
  putchar(table->count++ ? ',' : '[');
  print_json(json_of_entry(entry));
  return !ferror(stdout) && table->count != table->limit;
}

static void print_table(kiln *k, const kiln_filter *filter, size_t limit, const char *if_none,
                        kiln_error **error) {
  listing table = {0, limit, widen(0, "KERNEL"), widen(0, "TARGET"), time(nullptr)};
  if (!kiln_select(k, filter, measure_row, &table, error)) return;
  if (!table.count) {
    puts(if_none);
    return;
  }
  table.count = 0;
  printf("%-*s  %-*s  %-*s  %8s %5s %5s  PARAMETERS\n", KEY_DIGITS, "KEY", table.kernel_width,
         "KERNEL", table.target_width, "TARGET", "BYTES", "AGE", "USED");
  kiln_select(k, filter, print_row, &table, error);
}

static void parse_order(command *call, const char *text, kiln_filter *filter) {
  static const char one_param[] = "param:";
  if (text && strncasecmp(text, one_param, strlen(one_param)) == 0) {
    filter->order = KILN_ORDER_PARAMS;
    filter->order_param = text + strlen(one_param);
  } else if (text) {
    filter->order =
        parse_choice(call, "--sort", text,
                     KILN_LIST("age", "used", "size", "kernel", "target", "params", "param:NAME")) -
        1;
  }
}

int run_list(command *call) {
  const char *order = nullptr, *most = nullptr;
  bool reverse = false;
  kiln_filter filter;
  const bool filtered = parse_filter(
      call,
      (const flag[]){
          {"sort", 0, FLAG_TEXT, &order, "BY",
           "age (default), used, size, kernel, target, params or param:NAME"},
          {"reverse", 'r', FLAG_SWITCH, &reverse, nullptr, "Newest, largest or last first"},
          {"limit", 'n', FLAG_TEXT, &most, "N", "Only the first N"},
          INSPECT_PACK_FLAG(call),
          {}},
      &filter);
  parse_order(call, order, &filter);
  filter.reverse = reverse;
  const size_t limit = (size_t)parse_positive(call, "--limit", most, true);
  kiln_error *error = nullptr;
  call->k = kiln_open(&call->options, &error);
  if (call->json) {
    listing array = {.limit = limit};
    kiln_select(call->k, &filter, print_element, &array, &error);
    if (array.count || !error) puts(array.count ? "]" : "[]");
    // An error after the array has begun goes to standard error alone: one value was promised.
    if (array.count) call->json = false;
  } else {
    print_table(call->k, &filter, limit,
                filtered                     ? "No entry matches."
                : call->options.inspect_pack ? "The pack is empty."
                                             : "The cache is empty.",
                &error);
  }
  return error ? fail_with(call, &error) : EXIT_OK;
}
