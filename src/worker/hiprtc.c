#include "worker/compilers.h"
#include "worker/libraries.h"
#include "worker/watch.h"

static bool fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                  buffer *out) {
  size_t size = 0;
  char *room = get_size(program, &size) == 0 && size ? buffer_extend(out, size) : nullptr;
  return room && get(program, room) == 0;
}

static bool fetch_results(void *program, const unit *source, output *out) {
  arena *memory = &source->request->memory;
  EACH(name, source->name_expressions) {
    const char *symbol = "";
    hiprtc.GetLoweredName(program, *name, &symbol);
    PUSH(memory, out->lowered_names, arena_text(memory, symbol));
  }
  if (hiprtc.GetBitcode && fetch(program, hiprtc.GetBitcodeSize, hiprtc.GetBitcode, &out->code))
    return true;
  return fetch(program, hiprtc.GetCodeSize, hiprtc.GetCode, &out->code) &&
         (!compiler_is_nvrtc() || fetch(program, nvrtc.GetPTXSize, nvrtc.GetPTX, &out->ptx));
}

bool hiprtc_compile(const unit *source, output *out) {
  // HIP sources include this out of habit. On NVIDIA, all that it would give is there already.
  const char *header_name = "hip/hip_runtime.h", *header = "\n";
  void *program = nullptr;
  if (hiprtc.CreateProgram(&program, source->main_file, UNIT_NAME, compiler_is_nvrtc(), &header,
                           &header_name) != 0)
    return false;
  EACH(name, source->name_expressions) hiprtc.AddNameExpression(program, *name);
  const strings options = unit_all_options(source);
  watch_action_starts();
  const bool compiled = hiprtc.CompileProgram(program, (int)options.count, options.items) == 0 &&
                        fetch_results(program, source, out);
  fetch(program, hiprtc.GetProgramLogSize, hiprtc.GetProgramLog, &out->log);
  hiprtc.DestroyProgram(&program);
  return compiled;
}
