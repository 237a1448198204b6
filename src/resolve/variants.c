#include "resolve/variants.h"

#include "resolve/expression.h"
#include "resolve/params.h"
#include "resolve/sources.h"

const requirement *variant_broken_requirement(const manifest_kernel *kernel, strings params,
                                              kiln_error **error) {
  EACH(needed, kernel->requirements) {
    int64_t met = 0;
    if (expression_evaluate(needed->expression, params, &met, error) && met) continue;
    if (!*error) return needed;
    arena memory = {};
    error_add_context(error, "%s: with %s", needed->place,
                      strings_join(&memory, params.items, " "));
    arena_free(&memory);
    return needed;
  }
  return nullptr;
}

size_t variants_count_combinations(const manifest_kernel *kernel, kiln_error **error) {
  size_t count = 1;
  EACH(choices, kernel->axes) {
    count *= choices->count;
    if (count <= COMBINATION_LIMIT) continue;
    error_set(error, KILN_ERROR_INPUT, "%s: kernel '%s' has more than %d combinations",
              kernel->place, kernel->name, COMBINATION_LIMIT);
    return 0;
  }
  return count;
}

bool variants_check_limits(const manifest *all, kiln_error **error) {
  size_t total = 0;
  EACH(kernel, all->kernels)
    if ((total += variants_count_combinations(kernel, error)) > MANIFEST_COMBINATION_LIMIT)
      return FAIL(error, KILN_ERROR_INPUT,
                  "%s: with kernel '%s' the manifest has more than %d combinations", kernel->place,
                  kernel->name, MANIFEST_COMBINATION_LIMIT);
  return !*error;
}

// The last parameter changes fastest; but for batches, template arguments change before macros.
static void choose(const manifest_kernel *kernel, size_t combination, strings params) {
  for (int arguments = kernel->batch > 1; arguments >= 0; arguments--)
    for (size_t i = params.count; i-- > 0;) {
      const axis *choices = &kernel->axes.items[i];
      if (kernel->batch > 1 &&
          strings_have(kernel->template_params, choices->items[0]) != arguments)
        continue;
      params.items[i] = choices->items[combination % choices->count];
      combination /= choices->count;
    }
}

bool variants_visit(const manifest_kernel *kernel, bool (*visit)(void *user, strings params),
                    void *user, kiln_error **error) {
  arena memory = {};
  strings params = {};
  strings_add_all(&memory, &params, kernel->defaults.items);
  const size_t count = variants_count_combinations(kernel, error);
  bool going = arena_check(&memory, error) && !*error;
  for (size_t combination = 0; going && combination < count; combination++) {
    choose(kernel, combination, params);
    going = variant_broken_requirement(kernel, params, error) ? !*error : visit(user, params);
  }
  arena_free(&memory);
  return going;
}

targets variant_targets(arena *memory, const manifest_kernel *kernel, targets wanted) {
  targets both = {};
  EACH(asked, wanted) {
    if (asked->platform == PLATFORM_NVIDIA && language_of(kernel->source) != KILN_LANGUAGE_HIP)
      continue;
    if (!kernel->targets.count) targets_add(memory, &both, asked);
    EACH(allowed, kernel->targets) {
      target merged;
      if (target_merge(asked, allowed, &merged)) targets_add(memory, &both, &merged);
    }
  }
  return both;
}

const char *variant_text(arena *memory, const manifest_kernel *kernel, strings params,
                         param_kind kind) {
  strings chosen = {};
  EACH(param, params) {
    const char **declared = params_find(kernel->defaults, *param, identifier_size(*param));
    if (declared &&
        (declared >= kernel->defaults.items + kernel->first_tuned) == (kind == PARAMS_TUNED))
      PUSH(memory, chosen, *param);
  }
  params_sort(chosen);
  return strings_join(memory, chosen.items, "\t");
}

// A value can hold a tab, but one is hardly followed by a name and '='.
strings variant_params(arena *memory, const char *text) {
  strings params = {};
  for (const char *end = text; *text; text = *end ? ++end : end) {
    while (*(end = strchrnul(end, '\t')) &&
           !(identifier_size(end + 1) && end[1 + identifier_size(end + 1)] == '='))
      end++;
    PUSH(memory, params, arena_copy(memory, text, (size_t)(end - text)));
  }
  return params;
}

bool variant_is_listed(const manifest_kernel *kernel, strings tuned) {
  size_t listed = 0;
  EACH(param, tuned)
    for (size_t i = kernel->first_tuned; i < kernel->axes.count; i++)
      listed += strings_have(kernel->axes.items[i], *param);
  return listed == tuned.count;
}
