#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 13 };

// The size of the control character at `c`, or 0. Terminals obey UTF-8's U+0080 to U+009F too.
static size_t control_size(const unsigned char *c) {
  if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) return 2;
  return (*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7f;
}

void print_text(FILE *stream, const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    size_t plain = 0;
    while (c[plain] && !control_size(c + plain)) plain++;
    fwrite(c, 1, plain, stream);
    c += plain;
    for (size_t left = *c ? control_size(c) : 0; left; left--) fprintf(stream, "\\x%02x", *c++);
  }
}

void print_list(FILE *stream, const char *const *items, const char *separator) {
  for (const char *const *item = items; *item; item++) {
    if (item != items) fputs(separator, stream);
    print_text(stream, *item);
  }
}

void print_cell(const char *text, int width) {
  const int padding = width - (int)strnlen(text, (size_t)width);
  print_text(stdout, text);
  printf("%*s  ", padding, "");
}

void print_label(const char *label) { printf("%-*s", LABEL_WIDTH, label); }

void print_field(const char *label, const char *text) {
  print_list_field(label, KILN_LIST(text), "");
}

void print_list_field(const char *label, const char *const *items, const char *separator) {
  char line_break[LABEL_WIDTH + 2];
  snprintf(line_break, sizeof line_break, "\n%*s", LABEL_WIDTH, "");
  print_label(label);
  print_list(stdout, *items ? items : KILN_LIST("none"),
             *separator == '\n' ? line_break : separator);
  putchar('\n');
}

void print_size(uint64_t bytes) {
  if (bytes < 1000)
    printf("%u B", (unsigned)bytes);
  else if (bytes < 1000000)
    printf("%.1f kB", (double)bytes / 1e3);
  else if (bytes < 1000000000)
    printf("%.1f MB", (double)bytes / 1e6);
  else
    printf("%.1f GB", (double)bytes / 1e9);
}

void print_json(json_t *value) {
  json_dumpf(value, stdout, JSON_REAL_PRECISION(6) | JSON_ENSURE_ASCII);
  putchar('\n');
  json_decref(value);
}

json_t *json_of_text(const char *text) {
  if (!text) return json_null();
  json_t *value = json_string(text);
  char *ascii = value ? nullptr : strdup(text);
  if (!ascii) return value;
  // JSON cannot hold bytes that are not UTF-8.
  for (char *c = ascii; *c; c++)
    if (*c & 0x80) *c = '?';
  value = json_string(ascii);
  free(ascii);
  return value;
}

json_t *json_of_list(const char *const *items) {
  json_t *array = json_array();
  for (; *items; items++) json_array_append_new(array, json_of_text(*items));
  return array;
}

json_t *json_of_params(const char *const *params) {
  json_t *object = json_object();
  for (; *params; params++) {
    const size_t name_size = strcspn(*params, "=");
    const char *value = *params + name_size;
    json_object_setn_new(object, *params, name_size, json_of_text(*value ? value + 1 : value));
  }
  return object;
}
