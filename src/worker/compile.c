#include "worker/compile.h"

#include "worker/compilers.h"
#include "worker/diagnostics.h"
#include "worker/file_view.h"
#include "worker/instances.h"
#include "worker/libraries.h"
#include "worker/link.h"
#include "worker/metadata.h"
#include "worker/nvrtc.h"
#include "worker/prelude.h"
#include "worker/symbols.h"
#include "worker/watch.h"

static bool mentions_clock(const unit *source, file_texts texts) {
  bool found =
      nvrtc_may_use_clock(source->request->source.text) || nvrtc_may_use_clock(source->parameters);
  EACH(header, source->request->headers) found |= nvrtc_may_use_clock(header->text);
  EACH(option, source->options) found |= nvrtc_may_use_clock((bytes){*option, strlen(*option)});
  EACH(text, texts) found |= nvrtc_may_use_clock(*text);
  return found;
}

static void describe_amd_code(arena *memory, entry *made) {
  metadata_read_kernels(memory, made);
  const uint32_t functions = symbols_count_functions(made->code);
  made->calls = functions > made->kernels.count ? functions - (uint32_t)made->kernels.count : 0;
}

static bool run_compiler(unit *source, entry *made, result *out) {
  job *request = source->request;
  output raw = {0};
  watch_begin(request);
  const bool compiled = nvrtc.version                            ? nvrtc_compile(source, &raw, made)
                        : request->language == KILN_LANGUAGE_HIP ? compile_hip(source, &raw)
                        : request->language == KILN_LANGUAGE_OPENCL
                            ? comgr_compile_opencl(source, &raw)
                            : comgr_assemble(source, &raw);
  out->unkeepable = watch_end(&made->inputs, &out->texts);
  if (nvrtc.version && mentions_clock(source, out->texts)) out->unkeepable = USES_CLOCK;
  made->log = diagnostics_finish(request, &raw.log);
  made->code = buffer_finish(&raw.code, &request->memory);
  output_free(&raw);
  // COMgr can carry on after its driver has rejected an option or missed a library.
  return compiled && !text_starts(made->log, "error: ") && !strstr(made->log, "\nerror: ");
}

static bool compile_unit(unit *source, bool use_prelude, entry *made, result *out) {
  unit fast = *source;
  out->used_prelude = use_prelude && prelude_apply(&fast) && run_compiler(&fast, made, out);
  // A failure is repeated without the prelude, so that only HIPRTC's own verdict fails a request.
  return out->used_prelude || run_compiler(source, made, out);
}

static bool compile_once(job *request, bool early_inline, bool use_prelude, entry *made,
                         result *out, kiln_error **error) {
  unit source = unit_for_job(request, early_inline);
  *made = (entry){.log = ""};
  const bool compiled = arena_check(&request->memory, error) &&
                        file_view_begin(request, source.parameters, error) &&
                        compile_unit(&source, use_prelude, made, out);
  file_view_end();
  if (!arena_check(&request->memory, error) || *error) return false;
  if (!compiled) {
    error_set(
        error, KILN_ERROR_COMPILE,
        text_starts(made->log, ENTRY_POINT_FILE)
            ? "an entry point names no one instance; check its name and its template arguments"
            : "it does not compile");
    error_set_log(error, made->log);
    return false;
  }
  made->options = unit_all_options(&source);
  if (!nvrtc.version) describe_amd_code(&request->memory, made);
  return instances_find(request, made, error);
}

bool compile_job(job *request, bool use_prelude, result *out, kiln_error **error) {
  entry made;
  const kiln_inline policy = request->early_inline;
  if (!compile_once(request, policy == KILN_INLINE_ALWAYS, use_prelude, &made, out, error))
    return false;
  if (policy == KILN_INLINE_IF_NEEDED && made.calls &&
      !compile_once(request, true, use_prelude, &made, out, error))
    return false;
  buffer record = {0};
  codec io = codec_writer(&record);
  entry_codec_record(&io, &made);
  out->record = buffer_finish(&record, &request->memory);
  out->code = made.code;
  return arena_check(&request->memory, error);
}

void precompile_job(job *request, const digest *key) {
  kiln_error *error = NULL;
  // Under if-needed the prelude may be for either attempt.
  unit source = unit_for_job(request, false);
  if (!prelude_has_key(&source, key)) source = unit_for_job(request, true);
  if (prelude_has_key(&source, key) && file_view_begin(request, source.parameters, &error))
    prelude_make_and_send(&source);
  else
    link_send(MESSAGE_NO_PRELUDE, (bytes){0});
  file_view_end();
  kiln_error_clear(&error);
}
