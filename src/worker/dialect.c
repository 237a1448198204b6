#include "worker/dialect.h"

#include "worker/cut.h"
#include "worker/diagnostics.h"
#include "worker/libraries.h"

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
      run->used_prelude && (!run->standard || strstr(log, "AST file") || strstr(log, "PCH") ||
                            strstr(log, "precompiled") || !diagnostics_first_error(log));
  if (run->compiled || !(prelude_is_suspect || run->was_cut)) return true;
  attempt plain = {.standard = run->standard, .early_inline = run->early_inline};
  const bool ran = attempt_run(&plain, request, error);
  plain.use_prelude = run->use_prelude;
  *run = plain;
  return ran;
}

bool dialect_compile_again(attempt *run, job *request, kiln_error **error) {
  run->may_cut = false;
  return attempt_run(run, request, error) && repeat_if_unsure(run, request, error);
}

static size_t count_errors(const char *log) {
  size_t count = 0;
  for (; (log = diagnostics_first_error(log)); log = line_after(log)) count++;
  return count;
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
  attempt standard = {
      .standard = true, .early_inline = run->early_inline, .use_prelude = run->use_prelude};
  if (!dialect_compile_again(&standard, request, error)) return false;
  // Where both fail, the source was written for the one that it comes closer to.
  const bool cannot_start = line_has(standard.made.log, STANDARD_ALIAS);
  if (standard.compiled || over_a_header ||
      (!cannot_start && count_errors(standard.made.log) < count_errors(run->made.log)))
    *run = standard;
  return true;
}

bool dialect_compile(attempt *run, job *request, kiln_error **error) {
  const bool has_dialects = request->language == KILN_LANGUAGE_HIP && !nvrtc.version;
  if (has_dialects && request->dialect == KILN_DIALECT_AUTO)
    return compile_auto(run, request, error);
  run->standard = has_dialects && request->dialect == KILN_DIALECT_STANDARD;
  return dialect_compile_again(run, request, error);
}
