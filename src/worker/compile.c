#include "worker/compile.h"

#include "worker/advice.h"
#include "worker/diagnostics.h"
#include "worker/dialect.h"
#include "worker/file_view.h"
#include "worker/instances.h"
#include "worker/libraries.h"
#include "worker/link.h"
#include "worker/metadata.h"
#include "worker/nvrtc.h"
#include "worker/prelude.h"
#include "worker/symbols.h"
#include "worker/watch.h"

static bool mentions_clock(job *request, file_texts texts) {
  bool found = nvrtc_may_use_clock(request->source.text);
  EACH(header, request->headers) found |= nvrtc_may_use_clock(header->text);
  EACH(macro, request->macros) found |= nvrtc_may_use_clock((bytes){*macro, strlen(*macro)});
  EACH(option, request->options) found |= nvrtc_may_use_clock((bytes){*option, strlen(*option)});
  EACH(text, texts) found |= nvrtc_may_use_clock(*text);
  return found;
}

static void describe_amd_code(arena *memory, entry *made) {
  if (!symbols_are_in(made->code)) return;
  metadata_read_kernels(memory, made);
  const size_t count = symbols_functions(memory, made->code).count;
  made->calls = count > made->kernels.count ? (uint32_t)(count - made->kernels.count) : 0;
}

static bool describe(attempt *run, job *request, kiln_error **error) {
  if (!run->compiled) {
    error_set(error, KILN_ERROR_COMPILE, "%s", advice_for(run, request));
    error_set_log(error, run->made.log);
    return false;
  }
  if (request->target.platform == PLATFORM_AMD) describe_amd_code(&request->memory, &run->made);
  return job_is_verbatim(request) || instances_find(request, &run->made, error);
}

// Only its complaint tells a file that the assembler reads as text from one for .incbin, whose
// bytes must stay as they are.
static bool note_marked_file(attempt *run, job *request) {
  const char *first = run->compiled ? nullptr : diagnostics_first_error(run->made.log);
  if (request->language != KILN_LANGUAGE_ASSEMBLY || !first ||
      !line_has(first, ":1:1: error: invalid character"))
    return false;
  const char *path = arena_copy(&request->memory, first, (size_t)(strstr(first, ":1:1:") - first));
  if (strings_have(run->marked, path)) return false;
  PUSH(&request->memory, run->marked, path);
  return !request->memory.failed;
}

static bool compile_by_policy(attempt *run, job *request, kiln_error **error) {
  while (dialect_compile(run, request, error) && note_marked_file(run, request)) continue;
  if (*error || !describe(run, request, error)) return false;
  if (request->is_batch && instances_may_share(&run->made))
    return FAIL(error, KILN_ERROR_COMPILE, "they may share a variable or an outlined function");
  if (request->early_inline != KILN_INLINE_IF_NEEDED || !run->made.calls) return true;
  run->early_inline = true;
  return dialect_compile_again(run, request, error) && describe(run, request, error);
}

bool compile_job(job *request, bool use_prelude, result *out, kiln_error **error) {
  attempt run = {.early_inline = request->early_inline == KILN_INLINE_ALWAYS,
                 .use_prelude = use_prelude};
  // What a failed attempt read decides too: with other headers it might have been the last.
  watch all_attempts;
  watch_begin(&all_attempts, request);
  const bool compiled = compile_by_policy(&run, request, error);
  out->unkeepable = watch_end(&run.made.inputs, &out->texts);
  if (!compiled) return false;
  if (compiler_is_nvrtc() && mentions_clock(request, out->texts)) out->unkeepable = USES_CLOCK;
  out->record = entry_encode_record(&run.made, &request->memory);
  out->code = run.made.code;
  out->used_prelude = run.used_prelude;
  return arena_check(&request->memory, error);
}

// The prelude may be for any of the job's attempts.
static bool find_unit(job *request, const digest *key, unit *source) {
  enum { HIPRTC, STANDARD, BARE, FORM_COUNT };
  for (int form = 0; form < FORM_COUNT; form++)
    for (int early_inline = 0; early_inline < 2; early_inline++) {
      *source = unit_for_job(request, form != HIPRTC, form == BARE, early_inline);
      if (prelude_has_key(source, key)) return true;
    }
  return false;
}

void precompile_job(job *request, const digest *key) {
  kiln_error *error = nullptr;
  unit source;
  if (find_unit(request, key, &source) && file_view_begin(&source, &error))
    prelude_make_and_send(&source);
  else
    link_send(MESSAGE_NO_PRELUDE, (bytes){});
  file_view_end();
  kiln_error_clear(&error);
}
