#include "api/best_known.h"

#include "api/inputs.h"
#include "resolve/params.h"
#include "resolve/variants.h"

#include <stdlib.h>

// Each one whose headers have changed can cost a compile.
enum { MOST_TRIED = 3 };

tuning_problem problem_of(arena *memory, const manifest_kernel *kernel, const job *request,
                          const gpu *device) {
  const digest_name file = digest_to_name(&request->source.content);
  return (tuning_problem){kernel->name,
                          variant_text(memory, kernel, request->params, PARAMS_OF_CALLER),
                          arena_text(memory, file.text), device->target.processor,
                          arena_format(memory, "%s, %u compute units", device->about.name,
                                       device->about.compute_units)};
}

typedef struct dimension {
  const char *name;
  int64_t value;
} dimension;

typedef VECTOR(dimension) dimensions;

static const char *given_value(strings size, const char *name) {
  const char *const *given = params_find(size, name, strlen(name));
  return given ? param_value(*given) : nullptr;
}

static dimensions wanted_size(arena *memory, const manifest_kernel *kernel, const job *request,
                              const char *const *size, kiln_error **error) {
  const strings names = launch_spec_scope(memory, &kernel->launch, request->params).arguments;
  dimensions wanted = {};
  const strings values = inputs_check_values(&kernel->launch, size, memory, error);
  for (size_t i = 0; i < names.count && !*error; i++) {
    dimension each = {names.items[i]};
    const char *given = given_value(values, each.name),
               *text = given ? given : kernel->launch.args.items[i].initial;
    if (*each.name && text && expression_evaluate(text, request->params, &each.value, error))
      PUSH(memory, wanted, each);
  }
  return wanted;
}

// The product of the factors by which they differ.
static double distance(arena *memory, dimensions wanted, const char *size) {
  const strings stored = strings_split(memory, size, ",");
  double product = 1;
  EACH(each, wanted) {
    const char *text = given_value(stored, each->name);
    const double a = each->value > 1 ? (double)each->value : 1,
                 given = text ? (double)strtoll(text, nullptr, 10) : a, b = given > 1 ? given : 1;
    product *= a > b ? a / b : b / a;
  }
  return product;
}

static bool agrees(arena *memory, const manifest_kernel *kernel, const trial *row, strings pinned) {
  const strings tuned = variant_params(memory, row->result.variant);
  EACH(param, pinned)
    if (!strings_have(tuned, *param)) return false;
  return variant_is_listed(kernel, tuned);
}

// The nearest size, and there the best place. Of each search only the best is taken.
static trials choose(arena *memory, const manifest_kernel *kernel, trials found, strings pinned,
                     dimensions size) {
  trials best = {};
  double *distances = arena_alloc(memory, found.count * sizeof *distances);
  for (size_t i = 0; distances && i < found.count; i++)
    if (agrees(memory, kernel, &found.items[i], pinned))
      distances[i] = distance(memory, size, found.items[i].of.size);
  while (distances && best.count < MOST_TRIED && !memory->failed) {
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < found.count; i++)
      if (distances[i] > 0 &&
          (next == SIZE_MAX || distances[i] < distances[next] ||
           (distances[i] == distances[next] && found.items[i].place < found.items[next].place)))
        next = i;
    if (next == SIZE_MAX) break;
    PUSH(memory, best, found.items[next]);
    // The other sizes of this basis hold or fail with it.
    for (size_t i = 0; i < found.count; i++)
      if (text_equal(found.items[i].of.basis, found.items[next].of.basis)) distances[i] = 0;
  }
  return best;
}

strings pinned_by(arena *memory, const manifest_kernel *kernel, const char *const *params,
                  const job *resolved) {
  strings given = {};
  EACH(param, resolved->params)
    EACH_LISTED(asked, params)
      if (identifier_size(*asked) == identifier_size(*param) &&
          strncmp(*asked, *param, identifier_size(*param)) == 0 && !strings_have(given, *param))
        PUSH(memory, given, *param);
  return variant_params(memory, variant_text(memory, kernel, given, PARAMS_TUNED));
}

trials best_known(kiln *k, const kiln_request *request, const gpu *device, arena *memory,
                  kiln_error **error) {
  const manifest_kernel *kernel = request->kernel && k->given.kernels
                                      ? manifest_find(k->given.kernels, request->kernel, error)
                                      : nullptr;
  if (!kernel || kernel->first_tuned == kernel->axes.count ||
      !((request->size && *request->size) || k->cache.packs.count ||
        trials_exist(&k->cache.tunings)))
    return (trials){};
  kiln_request loose = *request;
  resolve_context any_variant = k->given;
  any_variant.ignores_requirements = true;
  loose.target = device->target.id;
  job *resolved = resolve_request(&loose, &any_variant, error);
  if (!resolved) return (trials){};
  const tuning_problem wanted = problem_of(memory, kernel, resolved, device);
  const strings pinned = pinned_by(memory, kernel, request->params, resolved);
  const dimensions size = wanted_size(memory, kernel, resolved, request->size, error);
  trials best = {};
  if (!*error && pinned.count < kernel->axes.count - kernel->first_tuned)
    best = choose(memory, kernel,
                  store_find_trials(&k->cache, &wanted, pinned.count ? UINT32_MAX : 1, memory),
                  pinned, size);
  job_release(resolved);
  return best;
}
