// The words and sizes that the public calls share with their callers.
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

const char *kiln_cause_name(kiln_cause cause) {
  static const char *const names[] = {"new",         "parameter", "target", "source", "option",
                                      "environment", "toolchain", "header", "fault"};
  return cause < COUNT_OF(names) ? names[cause] : nullptr;
}

const char *kiln_fault_name(kiln_fault fault) {
  static const char *const names[] = {
      "no_folder",    "read_only",     "disk_full",    "locked",      "damaged_file",
      "deleted_file", "damaged_entry", "foreign_file", "worker_died", "bad_pack",
      "remote",       "bad_signature", "other"};
  return fault < COUNT_OF(names) ? names[fault] : nullptr;
}

// By hand, because strtod goes by the application's locale.
static double read_decimal(const char **text) {
  double number = 0, place = 1;
  for (; isdigit((unsigned char)**text); ++*text) number = 10 * number + (**text - '0');
  if (**text != '.') return number;
  for (++*text; isdigit((unsigned char)**text); ++*text) {
    number = 10 * number + (**text - '0');
    place *= 10;
  }
  return number / place;
}

bool kiln_parse_size(const char *text, uint64_t *size) {
  static const char units[] = "KMGT";
  if (!text || !isdigit((unsigned char)*text)) return false;
  double number = read_decimal(&text);
  text += *text == ' ';
  const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : nullptr;
  text += unit != nullptr;
  const bool decimal = strcasecmp(text, "B") == 0;
  for (ptrdiff_t power = unit ? unit - units : -1; power >= 0; power--)
    number *= decimal ? 1000 : 1024;
  if ((*text && !decimal && !(unit && strcasecmp(text, "iB") == 0)) || !(number < 0x1p63))
    return false;
  *size = (uint64_t)number;
  return true;
}
