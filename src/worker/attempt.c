#include "worker/attempt.h"

#include "worker/compilers.h"
#include "worker/cut.h"
#include "worker/diagnostics.h"
#include "worker/file_view.h"
#include "worker/libraries.h"
#include "worker/nvrtc.h"
#include "worker/prelude.h"

static bool run_compiler(attempt *run, unit *source, output *raw) {
  if (compiler_is_nvrtc()) return nvrtc_compile(source, raw, &run->made);
  if (source->request->language == KILN_LANGUAGE_HIP) return compile_hip(source, raw);
  return source->request->language == KILN_LANGUAGE_OPENCL
             ? comgr_compile_opencl(source, run->use_prelude, raw)
             : comgr_assemble(source, raw);
}

bool attempt_run(attempt *run, job *request, kiln_error **error) {
  unit source = unit_for_job(request, run->standard, run->bare, run->early_inline);
  source.marked = run->marked;
  unit fast = source;
  entry *made = &run->made;
  output raw = {};
  *made = (entry){.log = "", .asked = request->asked};
  run->compiled = false;
  if (arena_check(&request->memory, error) && file_view_begin(&source, error)) {
    run->used_prelude = run->use_prelude && prelude_apply(&fast);
    if (run->may_cut) cut_allow();
    run->compiled = run_compiler(run, run->used_prelude ? &fast : &source, &raw);
    run->was_cut = cut_forbid();
    made->instance_symbols = raw.lowered_names;
    made->log = diagnostics_finish(request, &raw.log);
    made->code = buffer_finish(&raw.code, &request->memory);
    made->options = unit_all_options(&source);

    // COMgr can carry on after its driver has rejected an option or missed a library.
    if (!job_is_verbatim(request) &&
        (run->was_cut || text_starts(made->log, "error: ") || strstr(made->log, "\nerror: ")))
      run->compiled = false;
  }
  output_free(&raw);
  file_view_end();
  return arena_check(&request->memory, error) && !*error;
}
