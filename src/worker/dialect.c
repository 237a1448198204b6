#include "worker/dialect.h"

#include "worker/cut.h"
#include "worker/diagnostics.h"
#include "worker/libraries.h"
#include "worker/macro_use.h"
#include "worker/watch.h"

// A prelude has no say in whether a header exists, or clashes with the built-in one.
static bool failed_over_a_header(const attempt *run) {
  const char *first = diagnostics_first_error(run->made.log);
  return !run->compiled && first && !line_has(first, CUT_MARK) &&
         (line_has(first, "' file not found") ||
          (diagnostics_in_system_header(first) && line_has(first, "redefinition")));
}

// A failure is repeated plainly, so that the compiler's own verdict is the last. The standard
// headers take a second to parse, so there that is done only if the prelude may be at fault.
static bool repeat_if_unsure(attempt *run, job *request, kiln_error **error) {
  const char *log = run->made.log;
  const bool prelude_is_suspect =
      run->used_prelude &&
      (!run->standard || strstr(log, "AST file") || strstr(log, "PCH") ||
       strstr(log, "precompiled") || strstr(log, " symbol: ") || !diagnostics_first_error(log));
  if (run->compiled || !(prelude_is_suspect || run->was_cut)) return true;
  attempt plain = {.standard = run->standard, .bare = run->bare, .early_inline = run->early_inline};
  const bool ran = attempt_run(&plain, request, error);
  plain.use_prelude = run->use_prelude;
  *run = plain;
  return ran;
}

bool dialect_compile_again(attempt *run, job *request, kiln_error **error) {
  run->may_cut = false;
  return attempt_run(run, request, error) && repeat_if_unsure(run, request, error);
}

// A name that a dialect lacks says more against it than any other errors.
static size_t distance_from_compiling(const attempt *run) {
  enum { MISSING_NAME = 1000 };
  size_t distance = 0;
  for (const char *log = run->made.log; (log = diagnostics_first_error(log)); log = line_after(log))
    distance += line_has(log, "undeclared identifier") || line_has(log, "unknown type name") ||
                        line_has(log, " named '")
                    ? MISSING_NAME
                    : 1;
  return distance;
}

static bool is_better(const attempt *run, const attempt *other) {
  return !other->compiled &&
         (run->compiled || distance_from_compiling(run) < distance_from_compiling(other));
}

static bool sets_runtime_switch(const job *request) {
  bool found = macro_sets_runtime_switch(request->source.text);
  EACH(header, request->headers) found |= macro_sets_runtime_switch(header->text);
  return found || watch_any_text(macro_sets_runtime_switch);
}

// hip_runtime.h is read first, which a prelude makes free. But a source that defines NDEBUG or its
// like expects the header to come after that, unless it does not include the header at all.
static bool compile_standard(attempt *run, job *request, kiln_error **error) {
  run->standard = true;
  run->bare = sets_runtime_switch(request);
  if (!dialect_compile_again(run, request, error)) return false;
  if (run->bare ? run->compiled : !sets_runtime_switch(request)) return true;
  attempt other = *run;
  other.bare = !run->bare;
  if (!dialect_compile_again(&other, request, error)) return false;
  if (other.bare ? !is_better(run, &other) : is_better(&other, run)) *run = other;
  return true;
}

// One instance's needs must not change the dialect of the others in its batch.
static bool may_be_one_instance(const char *log) {
  const char *first = diagnostics_first_error(log);
  return !first || text_starts_any(first, KILN_LIST("error: ", "ld.lld: ", "lld: ")) ||
         strstr(log, ENTRY_POINT_FILE);
}

static bool compile_auto(attempt *run, job *request, kiln_error **error) {
  run->may_cut = true;
  if (!attempt_run(run, request, error) ||
      (!failed_over_a_header(run) && !repeat_if_unsure(run, request, error)))
    return false;
  const bool over_a_header = failed_over_a_header(run);
  if (run->compiled || (request->is_batch && !over_a_header && may_be_one_instance(run->made.log)))
    return true;
  attempt standard = {.early_inline = run->early_inline, .use_prelude = run->use_prelude};
  if (!compile_standard(&standard, request, error)) return false;
  // Where both fail, the source was written for the one that it comes closer to.
  const bool cannot_start = line_has(standard.made.log, STANDARD_ALIAS);
  if (standard.compiled || over_a_header || (!cannot_start && is_better(&standard, run)))
    *run = standard;
  return true;
}

bool dialect_compile(attempt *run, job *request, kiln_error **error) {
  const bool has_dialects = request->language == KILN_LANGUAGE_HIP && !compiler_is_nvrtc();
  if (has_dialects && request->dialect == KILN_DIALECT_AUTO)
    return compile_auto(run, request, error);
  return has_dialects && request->dialect == KILN_DIALECT_STANDARD
             ? compile_standard(run, request, error)
             : dialect_compile_again(run, request, error);
}
