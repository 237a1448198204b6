#include "cli.h"

#include <string.h>

enum { KEY_DIGITS = 12, WIDEST_COLUMN = 40 };

typedef struct listing {
  size_t count;
  int kernel_width, target_width;
} listing;

static int widen(int width, const char *text) {
  const int size = (int)strnlen(text, WIDEST_COLUMN);
  return size > width ? size : width;
}

static bool measure_row(void *user, const kiln_entry *entry) {
  listing *table = user;
  table->count++;
  table->kernel_width = widen(table->kernel_width, entry->kernel);
  table->target_width = widen(table->target_width, entry->target);
  return true;
}

static bool print_row(void *user, const kiln_entry *entry) {
  const listing *table = user;
  printf("%.*s  ", KEY_DIGITS, entry->key);
  print_cell(entry->kernel, table->kernel_width);
  print_cell(entry->target, table->target_width);
  printf("%8zu%s", entry->size, *entry->params ? "  " : "");
  print_list(stdout, entry->params, " ");
  return putchar('\n') != EOF;
}

// The array is printed as it is read, so a large cache needs no more memory than a small one.
static bool print_element(void *user, const kiln_entry *entry) {
  listing *table = user;
  putchar(table->count++ ? ',' : '[');
  print_json(json_of_entry(entry));
  return !ferror(stdout);
}

static void print_table(kiln *k, kiln_error **error) {
  listing table = {0, widen(0, "KERNEL"), widen(0, "TARGET")};
  if (!kiln_list(k, measure_row, &table, error)) return;
  if (!table.count) {
    puts("The cache is empty.");
    return;
  }
  printf("%-*s  %-*s  %-*s  %8s  PARAMETERS\n", KEY_DIGITS, "KEY", table.kernel_width, "KERNEL",
         table.target_width, "TARGET", "BYTES");
  kiln_list(k, print_row, &table, error);
}

int run_list(command *call) {
  parse_arguments(call, (const flag[]){{0}});
  kiln_error *error = NULL;
  call->k = kiln_open(&call->options, &error);
  if (call->json) {
    listing array = {0};
    kiln_list(call->k, print_element, &array, &error);
    if (array.count || !error) puts(array.count ? "]" : "[]");
    // An error after the array has begun goes to standard error alone: one value was promised.
    if (array.count) call->json = false;
  } else {
    print_table(call->k, &error);
  }
  return error ? fail_with(call, &error) : EXIT_OK;
}
