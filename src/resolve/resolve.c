#include "resolve/resolve.h"

#include "base/file.h"
#include "resolve/expression.h"
#include "resolve/options.h"
#include "resolve/params.h"
#include "resolve/sources.h"
#include "resolve/variants.h"
#include "resolve/verbatim.h"

#include <inttypes.h>

enum { ENTRY_COUNT_LIMIT = 4096 };

static bool check_request(const kiln_request *request, kiln_error **error) {
  const char *fault = nullptr;
  if (!!request->kernel + !!request->file + !!request->text != 1)
    fault = "a request needs exactly one of kernel, file and text";
  else if (!request->target)
    fault = "a request needs a target, such as gfx90a";
  else if (request->wave && request->wave != 32 && request->wave != 64)
    fault = "the wave size must be 32 or 64";
  else if (!(request->timeout_seconds >= 0))
    fault = "the timeout must not be negative";
  else if (request->language > KILN_LANGUAGE_ASSEMBLY ||
           request->compiler > KILN_COMPILER_VERBATIM || request->dialect > KILN_DIALECT_STANDARD ||
           request->cu_mode > KILN_CU_MODE_OFF || request->early_inline > KILN_INLINE_IF_NEEDED)
    fault = "a request's language, compiler, dialect, cu_mode or early_inline is out of range";
  return !fault || FAIL(error, KILN_ERROR_INPUT, "%s", fault);
}

static bool resolve_target(job *to, const char *id, const manifest_kernel *kernel,
                           kiln_error **error) {
  if (!target_parse(id, &to->target, error)) return false;
  if (!kernel) return true;
  const targets allowed = variant_targets(&to->memory, kernel, (targets){&to->target, 1});
  if (!allowed.count)
    return FAIL(error, KILN_ERROR_INPUT, "%s is not among the targets of kernel '%s'",
                to->target.id, kernel->name);
  // Several may fit; one that needs no further feature is the one that was asked for.
  EACH(choice, allowed)
    if (text_equal(choice->id, to->target.id)) return true;
  to->target = allowed.items[0];
  return true;
}

static bool set_param(job *to, const char *given, bool declared_only, kiln_error **error) {
  const char *param = strchr(given, '=') ? arena_text(&to->memory, given)
                                         : arena_format(&to->memory, "%s=1", given);
  if (!arena_check(&to->memory, error) || !param_check(param, error)) return false;
  const size_t name_size = identifier_size(param);
  const char **earlier = params_find(to->params, param, name_size);
  if (earlier)
    *earlier = param;
  else if (declared_only)
    params_reject_unknown(to->params, param, name_size, error);
  else if (to->params.count == PARAM_COUNT_LIMIT)
    error_set(error, KILN_ERROR_INPUT, "there are more than %d parameters", PARAM_COUNT_LIMIT);
  else
    PUSH(&to->memory, to->params, param);
  return !*error;
}

static bool resolve_params(job *to, const kiln_request *request, const manifest_kernel *kernel,
                           kiln_error **error) {
  if (kernel) to->params = strings_copy(&to->memory, kernel->defaults);
  EACH_LISTED(param, request->params)
    if (!set_param(to, *param, kernel != nullptr, error)) return false;
  if (!arena_check(&to->memory, error)) return false;
  params_sort(to->params);
  return true;
}

static bool check_requirements(job *to, const manifest_kernel *kernel, kiln_error **error) {
  const requirement *broken =
      kernel ? variant_broken_requirement(kernel, to->params, error) : nullptr;
  return !broken ||
         FAIL(error, KILN_ERROR_INPUT, "%s: kernel '%s' requires %s, but has %s", broken->place,
              kernel->name, broken->expression, strings_join(&to->memory, to->params.items, " "));
}

// A plain name is found in the metadata afterwards. It changes no code, so it is not in the key.
static bool is_plain_name(const char *entry_point) {
  while (identifier_char(*entry_point) || *entry_point == ':') entry_point++;
  return !*entry_point;
}

static bool add_entry(job *to, const char *given, strings *template_params, kiln_error **error) {
  arena *memory = &to->memory;
  const char *name =
      params_substitute(memory, to->params, given + strspn(given, " &"), template_params, error);
  if (!*name || text_has_control(name))
    return FAIL(error, KILN_ERROR_INPUT, "an entry point is empty or holds a line break");
  if (to->entries.count == ENTRY_COUNT_LIMIT)
    return FAIL(error, KILN_ERROR_INPUT, "there are more than %d entry points", ENTRY_COUNT_LIMIT);
  PUSH(memory, to->entries, name);
  if (to->language == KILN_LANGUAGE_HIP && !is_plain_name(name) &&
      !strings_have(to->instances, name))
    PUSH(memory, to->instances, name);
  return true;
}

// The assembler's symbols are integers, and it takes them only as literals.
static const char *as_assembler_symbol(job *to, const char *param, kiln_error **error) {
  int64_t value = 0;
  if (!expression_evaluate(param_value(param), (strings){}, &value, error))
    error_add_context(error, "a parameter of assembly must be an integer, and %s is not", param);
  return arena_format(&to->memory, "%.*s=%" PRId64, (int)identifier_size(param), param, value);
}

static bool resolve_entries(job *to, const kiln_request *request, const manifest_kernel *kernel,
                            kiln_error **error) {
  strings template_params = {};
  EACH_LISTED(given, request->entries || !kernel ? request->entries : kernel->entries.items)
    if (!add_entry(to, *given, &template_params, error)) return false;
  // A manifest's template arguments are never macros, even where the request names other entries.
  EACH_LISTED(declared, kernel && request->entries ? kernel->entries.items : nullptr)
    params_substitute(&to->memory, to->params, *declared, &template_params, error);
  const bool assembly = to->language == KILN_LANGUAGE_ASSEMBLY;
  EACH(param, to->params)
    if (!*error && !strings_have(template_params, *param))
      PUSH(&to->memory, to->macros, assembly ? as_assembler_symbol(to, *param, error) : *param);
  return !*error;
}

static const char *listed_name(job *to, const manifest_kernel *kernel) {
  if (kernel) return arena_text(&to->memory, kernel->name);
  if (to->entries.count) return to->entries.items[0];
  if (to->instances.count) return to->instances.items[0];
  const char *name = path_name(to->source.name), *extension = strrchr(name, '.');
  return extension && extension != name ? arena_copy(&to->memory, name, (size_t)(extension - name))
                                        : name;
}

static bool resolve_options(job *to, const kiln_request *request, const manifest_kernel *kernel,
                            target_rules rules, kiln_error **error) {
  if (request->compiler == KILN_COMPILER_HIPRTC && to->language != KILN_LANGUAGE_HIP)
    return FAIL(error, KILN_ERROR_INPUT, "HIPRTC compiles only HIP; %s needs COMgr",
                to->source.name);
  if (!options_check_platform(to, request->compiler, error)) return false;
  settings asked;
  if (!settings_from_request(request, &asked, error)) return false;
  layers all = {};

  if (kernel) PUSH(&to->memory, all, &kernel->settings);
  PUSH(&to->memory, all, &asked);
  if (!options_resolve(to, rules, all, error)) {
    if (kernel) error_add_context(error, "%s: kernel '%s'", kernel->place, kernel->name);
    return false;
  }
  options_read_environment(to);
  return true;
}

static bool resolve_parts(job *to, const kiln_request *request, const manifest_kernel *kernel,
                          const resolve_context *given, kiln_error **error) {
  if (request->compiler == KILN_COMPILER_VERBATIM) return verbatim_resolve(to, request, error);
  return sources_resolve(to, request, kernel, given->recent, error) &&
         resolve_params(to, request, kernel, error) &&
         (given->ignores_requirements || check_requirements(to, kernel, error)) &&
         resolve_entries(to, request, kernel, error) &&
         resolve_options(to, request, kernel, given->rules, error);
}

static bool resolve_into(job *to, const kiln_request *request, const resolve_context *given,
                         kiln_error **error) {
  const manifest *kernels = given->kernels;
  to->embedded = given->embedded;
  if (!check_request(request, error)) return false;
  if (request->kernel && !kernels)
    return FAIL(error, KILN_ERROR_INPUT, "kernel '%s' is asked for, but kiln has no manifest",
                request->kernel);
  const manifest_kernel *kernel =
      request->kernel ? manifest_find(kernels, request->kernel, error) : nullptr;
  if (*error || !resolve_target(to, request->target, kernel, error) ||
      !resolve_parts(to, request, kernel, given, error))
    return false;
  to->kernel = listed_name(to, kernel);
  to->timeout_seconds =
      request->timeout_seconds > 0 ? request->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
  return job_seal(to, error);
}

job *resolve_request(const kiln_request *request, const resolve_context *given,
                     kiln_error **error) {
  job *resolved = job_new();
  if (!resolved) error_set_no_memory(error);

  if (resolved && resolve_into(resolved, request, given, error)) return resolved;
  job_release(resolved);
  return nullptr;
}
