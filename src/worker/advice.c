#include "worker/advice.h"

#include "worker/diagnostics.h"
#include "worker/libraries.h"
#include "worker/macro_use.h"
#include "worker/recovered_headers.h"
#include "worker/system_headers.h"
#include "worker/unit.h"

#define FAILURE "it does not compile"
#define STANDARD_LIBRARY "libstdc++-dev and libc6-dev, which g++ brings"

// Debian's names, and AMD's or conda-forge's where they differ.
static const struct {
  const char *prefix, *package;
} packages[] = {
    {"rocprim/", "librocprim-dev (rocprim-dev)"},    {"hipcub/", "libhipcub-dev (hipcub-dev)"},
    {"thrust/", "librocthrust-dev (rocthrust-dev)"}, {"rocrand/", "librocrand-dev (rocrand-dev)"},
    {"hiprand/", "libhiprand-dev (hiprand-dev)"},    {"rocwmma/", "librocwmma-dev (rocwmma-dev)"}};

static const char *package_of(arena *memory, const char *header, const char *error_line) {
  if (text_starts(header, "hip/"))
    return arena_format(memory, "libamdhip64-dev (hip-dev) of HIP %u.%u, if that version has it",
                        rocm.hip_major, rocm.hip_minor);
  for (size_t i = 0; i < COUNT_OF(packages); i++)
    if (text_starts(header, packages[i].prefix)) return packages[i].package;
  if (text_starts(header, "__clang_") && !system_headers_of_clang(memory))
    return rocm.llvm_major ? arena_format(memory, "libclang-common-%u-dev", rocm.llvm_major)
                           : "rocm-llvm";
  // The dialect's own header reads the C and C++ libraries before the source can.
  return diagnostics_in_system_header(error_line) && strstr(error_line, "/clang/")
             ? STANDARD_LIBRARY
             : nullptr;
}

static const char *explain_missing_header(arena *memory, const char *line) {
  if (strstr(line, "Could not find standard C++ header"))
    return FAILURE ": the C++ library is not installed; it comes with " STANDARD_LIBRARY;
  const char *end = strstr(line, "' file not found"),
             *start = end ? strstr(line, "error: '") : nullptr;
  if (!start) return nullptr;
  start += strlen("error: '");
  const char *header = arena_copy(memory, start, (size_t)(end - start));
  const char *package = package_of(memory, header, line);
  return package ? arena_format(memory, FAILURE ": <%s> is %snot installed; %s with %s", header,
                                strchr(header, '/') ? "misspelt or " : "",
                                strchr(header, '/') ? "its like come" : "it comes", package)
                 : nullptr;
}

// Whether a line of source has the name where a value makes no sense: after a type, or as a member.
static bool declares(const char *line, const char *name) {
  const size_t size = identifier_size(name);
  for (const char *at = line; (at = memmem(at, strlen(at), name, size)); at++) {
    if ((at > line && identifier_char(at[-1])) || identifier_char(at[size])) continue;
    const char *end = at, *word = nullptr;
    while (end > line && end[-1] == ' ') end--;
    for (word = end; word > line && identifier_char(word[-1]);) word--;
    if (word < end
            ? !text_starts_any(word, KILN_LIST("return ", "case ", "else ", "if ", "unroll "))
            : end > line && end[-1] == '.')
      return true;
  }
  return false;
}

// The user's own headers take parameters on purpose, so there only a declaration counts.
static const char *explain_parameter(job *request, const char *first, const char *line) {
  arena *memory = &request->memory;
  const char *quoted = arena_copy(memory, line_after(first), strcspn(line_after(first), "\n"));
  const char *file = arena_copy(memory, line, strcspn(line, ":"));
  if (text_equal(file, arena_format(memory, SOURCE_ALIAS "%s", request->source.name)))
    return nullptr;
  if (text_equal(file, PARAMETERS_FILE_NAME))
    return FAILURE ": a parameter's value is not a valid macro";
  EACH(macro, request->macros) {
    const int size = (int)identifier_size(*macro);
    if (diagnostics_in_system_header(line) ? macro_is_among((bytes){quoted, strlen(quoted)}, *macro)
                                           : declares(quoted, *macro))
      return arena_format(
          memory,
          FAILURE ": the parameter %.*s is a macro, and breaks the header %s, which "
                  "has its own use for that name. Rename the parameter, or make it a template "
                  "argument with {%.*s} in the entry point",
          size, *macro, path_name(file), size, *macro);
  }
  return nullptr;
}

static const char *explain_system_header(job *request, const char *line) {
  if (!diagnostics_in_system_header(line)) return nullptr;
  if (job_is_verbatim(request)) return FAILURE ": this HIPRTC fails in a system header";
  if (request->dialect == KILN_DIALECT_HIPRTC)
    return FAILURE " in the hiprtc dialect; system headers need auto or standard";
  EACH(header, request->headers)
    if (file_exists(path_join(&request->memory, "/usr/include", header->name)))
      return arena_format(
          &request->memory,
          FAILURE ": the header '%s' hides the system's own from the standard library; rename it",
          header->name);
  return nullptr;
}

const char *advice_for(const attempt *failed, job *request) {
  arena *memory = &request->memory;
  const char *first = diagnostics_first_error(failed->made.log);
  if (!first) return FAILURE;
  if (text_starts(failed->made.log, ENTRY_POINT_FILE))
    return "an entry point names no one instance; check its name and its template arguments";
  if (compiler_is_nvrtc() || request->language != KILN_LANGUAGE_HIP) return FAILURE;
  const char *line = arena_copy(memory, first, strcspn(first, "\n"));
  const char *advice = explain_parameter(request, first, line);
  if (!advice) advice = explain_missing_header(memory, line);
  if (!advice) advice = explain_system_header(request, line);
  if (!advice && failed->standard && recovered_headers_exist() && strstr(line, " 'hip"))
    advice = FAILURE ": this ROCm has no HIP headers, and kiln declares only the common part of "
                     "the host API; put host code under #ifndef __HIP_DEVICE_COMPILE__";
  return advice ? advice : failed->standard ? FAILURE " in the standard dialect" : FAILURE;
}
