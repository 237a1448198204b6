#include "worker/compilers.h"
#include "worker/libraries.h"

static bool fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                  buffer *out) {
  size_t size = 0;
  char *room = get_size(program, &size) == 0 && size ? buffer_extend(out, size) : NULL;
  return room && get(program, room) == 0;
}

static bool fetch_from_nvrtc(void *program, job *request, output *out) {
  EACH(instance, request->instances) {
    const char *symbol = "";
    hiprtc.GetLoweredName(program, *instance, &symbol);
    PUSH(&request->memory, out->lowered_names, arena_text(&request->memory, symbol));
  }
  return fetch(program, nvrtc.GetPTXSize, nvrtc.GetPTX, &out->ptx);
}

bool hiprtc_compile(const unit *source, output *out) {
  // HIP sources include this out of habit. On NVIDIA, all that it would give is there already.
  const char *header_name = "hip/hip_runtime.h", *header = "\n";
  void *program = NULL;
  if (hiprtc.CreateProgram(&program, source->main_file, UNIT_NAME, nvrtc.version > 0, &header,
                           &header_name) != 0)
    return false;
  EACH(instance, source->request->instances)
    if (nvrtc.version) hiprtc.AddNameExpression(program, *instance);
  const strings options = unit_all_options(source);
  const bool compiled = hiprtc.CompileProgram(program, (int)options.count, options.items) == 0 &&
                        fetch(program, hiprtc.GetCodeSize, hiprtc.GetCode, &out->code) &&
                        (!nvrtc.version || fetch_from_nvrtc(program, source->request, out));
  fetch(program, hiprtc.GetProgramLogSize, hiprtc.GetProgramLog, &out->log);
  hiprtc.DestroyProgram(&program);
  return compiled;
}
