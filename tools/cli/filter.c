// The flags with which the verbs choose entries.
#include "cli.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

// In the filter 0 is no condition, so here it becomes the least age.
static double parse_age(command *call, const char *flag_name, const char *text) {
  static const char units[] = "smhdw";
  static const double seconds[] = {1, 60, 3600, 86400, 604800};
  if (!text) return 0;
  char *end = nullptr;
  const double number = strtod(text, &end);
  const char *unit = *end && !end[1] && end != text ? strchr(units, *end) : nullptr;
  if (!unit || !(number >= 0 && number < 1e12))
    exit(fail(call, EXIT_USAGE, "%s takes a number and s, m, h, d or w, such as 30d, not '%s'",
              flag_name, text));
  return number > 0 ? number * seconds[unit - units] : DBL_MIN;
}

// Repeating one of these would look like asking for both.
static const char *only(command *call, const char *flag_name, list given) {
  if (given.count > 1) exit(fail(call, EXIT_USAGE, "%s can be given only once", flag_name));
  return given.items[0];
}

bool parse_filter(command *call, const flag *more, kiln_filter *filter) {
  return parse_filter_naming_target(call, "--target", more, filter);
}

bool parse_filter_naming_target(command *call, const char *target_flag, const flag *more,
                                kiln_filter *filter) {
  list kernel, target, params, toolchain;
  const char *older = nullptr, *newer = nullptr, *unused = nullptr, *larger = nullptr,
             *smaller = nullptr;
  parse_arguments_with(
      call,
      (const flag[]){
          {"kernel", 'k', FLAG_LIST, &kernel, "NAME", "Of this kernel; * and ? are wildcards"},
          {target_flag + 2, target_flag[2] == 't' ? 't' : 0, FLAG_LIST, &target, "ID",
           "For this target; likewise"},
          {"param", 'D', FLAG_LIST, &params, "NAME[=VALUE]",
           "With this parameter; repeat for more"},
          {"toolchain", 0, FLAG_LIST, &toolchain, "ID",
           "By the toolchain whose identity starts so"},
          {"older-than", 0, FLAG_TEXT, &older, "AGE",
           "Compiled longer ago than 90s, 15m, 12h, 30d or 4w"},
          {"newer-than", 0, FLAG_TEXT, &newer, "AGE", "Compiled since then"},
          {"unused-for", 0, FLAG_TEXT, &unused, "AGE", "Not hit since then"},
          {"larger-than", 0, FLAG_TEXT, &larger, "SIZE", "With more code than 4096, 100K or 2M"},
          {"smaller-than", 0, FLAG_TEXT, &smaller, "SIZE", "With less"},
          {}},
      more);
  *filter = *KILN_FILTER(.kernel = only(call, "--kernel", kernel),
                         .target = only(call, target_flag, target), .params = params.items,
                         .toolchain = only(call, "--toolchain", toolchain),
                         .older_than = parse_age(call, "--older-than", older),
                         .newer_than = parse_age(call, "--newer-than", newer),
                         .unused_for = parse_age(call, "--unused-for", unused),
                         .larger_than = parse_size(call, "--larger-than", larger),
                         .smaller_than = parse_size(call, "--smaller-than", smaller));
  if (smaller && !filter->smaller_than) exit(fail(call, EXIT_USAGE, "nothing is smaller than 0"));
  return kernel.count || target.count || params.count || toolchain.count || older || newer ||
         unused || filter->larger_than || smaller;
}
