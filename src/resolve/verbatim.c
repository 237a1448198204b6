#include "resolve/verbatim.h"

#include "base/descriptors.h"
#include "resolve/options.h"
#include "resolve/params.h"
#include "resolve/sources.h"

// These leave files for the program to find, which a worker's folder or a hit would not.
static const char *const writing_options[] = {"--save-temps",
                                              "-save-temps",
                                              "-M",
                                              "-ftime-trace",
                                              "-fsave-optimization-record",
                                              "-foptimization-record-file",
                                              "-dependency-file",
                                              "-fstack-usage",
                                              "--serialize-diagnostics",
                                              nullptr};

// These print, and the program's standard error is not a worker's.
static bool prints(const char *option) {
  if (text_starts(option, "-mllvm=")) option += strlen("-mllvm=");
  return text_equal(option, "-v") || text_equal(option, "-H") ||
         text_starts_any(option + strspn(option, "-"),
                         KILN_LIST("print-", "debug", "stats", "time-passes", "ftime-report",
                                   "ast-dump", "ast-print", "dump-", "fdump-", "###"));
}

// In a worker, these lead to its own descriptors and folder.
static bool names_own_process(const char *text) {
  return strstr(text, "/proc/self/") || strstr(text, "/dev/fd/") || strstr(text, "/dev/stdin");
}

static bool refuse(kiln_error **error, const char *what, const char *which) {
  return FAIL(error, KILN_ERROR_UNSUPPORTED, "%s %s takes effect only in the program's own HIPRTC",
              what, which);
}

static bool has_any(const char *const *list) { return list && *list; }

static bool check_fields(const job *to, const kiln_request *request, kiln_error **error) {
  if (request->kernel || has_any(request->params) || has_any(request->include) ||
      has_any(request->expect) || request->wave || request->language > KILN_LANGUAGE_HIP ||
      request->dialect == KILN_DIALECT_STANDARD || request->cu_mode || request->early_inline)
    return FAIL(error, KILN_ERROR_INPUT,
                "a verbatim request takes only a source, its name, headers, a target, entries and "
                "the compiler's own options, -D and -I among them");
  return options_check_platform(to, to->compiler, error);
}

static bool check_surroundings(job *to, kiln_error **error) {
  descriptors_watch();
  if (descriptors_are_lost())
    return FAIL(error, KILN_ERROR_UNSUPPORTED, "the program has closed kiln's descriptors");
  if (names_own_process(to->source.text.data))
    return refuse(error, "a path of this process in", to->source.name);
  EACH_LISTED(variable, KILN_LIST("AMD_COMGR_SAVE_TEMPS", "AMD_COMGR_REDIRECT_LOGS",
                                  "AMD_COMGR_EMIT_VERBOSE_LOGS"))
    if (environment_is_on(*variable)) return refuse(error, "the variable", *variable);
  EACH(variable, to->environment)
    if (strstr(*variable, "save-temps") || strstr(*variable, "--offload-arch"))
      return refuse(error, "the variable", *variable);
  return !file_exists(BUILTIN_HEADER_NAME) || refuse(error, "the file", BUILTIN_HEADER_NAME);
}

// It goes into a #line, and no further.
static const char *printable_name(arena *memory, const char *given) {
  char *name = (char *)arena_text(memory, given && *given ? given : "source.hip");
  for (char *at = name; *at; at++)
    if ((unsigned char)*at < ' ' || strchr("\"\\?\x7f", *at)) *at = '_';
  return name;
}

static bool take_source(job *to, const kiln_request *request, kiln_error **error) {
  const char *name = printable_name(&to->memory, request->name ? request->name : request->file);
  buffer read = {};
  const bool taken = (request->text || file_read(request->file, FILE_SIZE_LIMIT, &read, error)) &&
                     sources_take_text(&to->memory, &to->source, name,
                                       request->text ? request->text : buffer_text(&read), error);
  buffer_free(&read);
  return taken;
}

// COMgr puts even an absolute name below its own folder.
static bool take_headers(job *to, const kiln_header *given, kiln_error **error) {
  size_t count = 0;
  while (given && given[count].name) count++;
  for (size_t i = 0; i < count; i++) {
    const char *name = given[i].name + strspn(given[i].name, "/");
    if (path_escapes(name) || !*path_name(name) || text_equal(name, BUILTIN_HEADER_NAME) ||
        (given[i].text && names_own_process(given[i].text)))
      return refuse(error, "the header", given[i].name);
    bool is_replaced = false;
    for (size_t later = i + 1; later < count && !is_replaced; later++)
      is_replaced = text_equal(given[later].name, given[i].name);
    if (!is_replaced && !sources_add_header(to, name, given[i].text, error)) return false;
  }
  source_files_sort(to->headers);
  return true;
}

static bool take_options(job *to, const char *const *given, kiln_error **error) {
  strings kept = {};
  EACH_LISTED(option, given) {
    if (text_starts_any(*option, writing_options) || (**option == '-' && prints(*option)) ||
        names_own_process(*option))
      return refuse(error, "the option", *option);
    // HIPRTC drops these too.
    if (**option && !text_equal(*option, "-hip-pch")) PUSH(&to->memory, kept, *option);
  }
  return options_resolve_verbatim(to, kept.items, error);
}

// Listings tell the variants of a sweep apart by these.
static void list_macros_as_params(job *to) {
  EACH(option, to->options) {
    if (!text_starts(*option, "-D") || text_has_control(*option)) continue;
    const char *macro = *option + strlen("-D");
    const size_t size = identifier_size(macro);
    if (size && (!macro[size] || macro[size] == '='))
      PUSH(&to->memory, to->params, macro[size] ? macro : arena_format(&to->memory, "%s=1", macro));
  }
  if (!to->memory.failed) params_sort(to->params);
}

bool verbatim_resolve(job *to, const kiln_request *request, kiln_error **error) {
  arena *memory = &to->memory;
  to->language = KILN_LANGUAGE_HIP;
  to->compiler = KILN_COMPILER_VERBATIM;
  to->dialect = KILN_DIALECT_HIPRTC;
  to->early_inline = KILN_INLINE_NEVER;
  PUSH(memory, to->roots, (job_root){options_locate(to, &(job_root){"", ""}, ".").path, ""});
  if (!check_fields(to, request, error) || !take_source(to, request, error) ||
      !take_headers(to, request->headers, error) || !take_options(to, request->options, error))
    return false;
  EACH_LISTED(name, request->entries) PUSH(memory, to->instances, arena_text(memory, *name));
  list_macros_as_params(to);
  options_read_environment(to);
  return check_surroundings(to, error);
}
