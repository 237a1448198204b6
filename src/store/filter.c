#include "store/filter.h"

#include "base/text.h"

#include <fnmatch.h>

bool filter_check_prefix(const char *prefix, const char *what, kiln_error **error) {
  return (*prefix && !prefix[strspn(prefix, "0123456789abcdefABCDEF")]) ||
         FAIL(error, KILN_ERROR_INPUT, "'%s' is not a %s, which has hexadecimal digits", prefix,
              what);
}

bool filter_prepare(kiln_filter *filter, target *scratch, kiln_error **error) {
  if (filter->key) filter_check_prefix(filter->key, "key", error);
  if (filter->toolchain) filter_check_prefix(filter->toolchain, "toolchain's identity", error);
  if (filter->target && !strpbrk(filter->target, "*?[") &&
      target_parse(filter->target, scratch, error))
    filter->target = scratch->id;
  EACH_LISTED(param, filter->params)
    if (!identifier_size(*param) || identifier_size(*param) != strcspn(*param, "="))
      error_set(error, KILN_ERROR_INPUT, "'%s' is not NAME or NAME=VALUE", *param);
  if (!(filter->older_than >= 0 && filter->newer_than >= 0 && filter->unused_for >= 0) ||
      filter->order > KILN_ORDER_PARAMS)
    error_set(error, KILN_ERROR_INPUT, "a filter's age or order is out of range");
  return !*error;
}

const char *filter_param_value(const kiln_entry *summary, const char *wanted) {
  const size_t size = strcspn(wanted, "=");
  EACH_LISTED(param, summary->params)
    if (strncmp(*param, wanted, size) == 0 && (*param)[size] == '=') return *param + size + 1;
  return nullptr;
}

static bool has_params(const kiln_entry *summary, const char *const *params) {
  EACH_LISTED(wanted, params) {
    const char *value = filter_param_value(summary, *wanted), *given = strchr(*wanted, '=');
    if (!value || (given && !text_equal(value, given + 1))) return false;
  }
  return true;
}

static bool starts(const char *digits, const char *prefix) {
  return !prefix || strncasecmp(digits, prefix, strlen(prefix)) == 0;
}

// Both go by the part before `separator` too: a processor, or a template's name.
static bool name_matches(const char *name, const char *pattern, char separator, int flags) {
  if (!pattern) return true;
  const size_t size = strlen(pattern);
  return (strncmp(name, pattern, size) == 0 && (!name[size] || name[size] == separator)) ||
         fnmatch(pattern, name, flags) == 0;
}

bool filter_matches(const kiln_filter *filter, const kiln_entry *summary, int64_t now) {
  // Times are whole seconds, and nothing is of age 0.
  const double age = (double)now + 0.5 - (double)summary->created,
               idle = (double)now + 0.5 - (double)summary->used;
  return starts(summary->key, filter->key) && starts(summary->toolchain, filter->toolchain) &&
         name_matches(summary->kernel, filter->kernel, '<', 0) &&
         name_matches(summary->target, filter->target, ':', FNM_CASEFOLD) &&
         has_params(summary, filter->params) &&
         (!(filter->older_than > 0) || age >= filter->older_than) &&
         (!(filter->newer_than > 0) || age < filter->newer_than) &&
         (!(filter->unused_for > 0) || idle >= filter->unused_for) &&
         (!filter->larger_than || summary->size > filter->larger_than) &&
         (!filter->smaller_than || summary->size < filter->smaller_than);
}

bool filter_covers_preludes(const kiln_filter *filter) {
  return !filter->key && !filter->kernel && !filter->target &&
         !(filter->params && *filter->params) && !(filter->newer_than > 0) &&
         !filter->larger_than && !filter->smaller_than;
}
