#include "worker/compilers.h"
#include "worker/libraries.h"

static bool fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                  buffer *out) {
  size_t size = 0;
  char *room = get_size(program, &size) == 0 && size ? buffer_extend(out, size) : NULL;
  return room && get(program, room) == 0;
}

bool hiprtc_compile(const unit *source, output *out) {
  void *program = NULL;
  if (hiprtc.CreateProgram(&program, source->main_file, UNIT_NAME, 0, NULL, NULL) != 0)
    return false;
  const strings options = unit_all_options(source);
  const bool compiled = hiprtc.CompileProgram(program, (int)options.count, options.items) == 0 &&
                        fetch(program, hiprtc.GetCodeSize, hiprtc.GetCode, &out->code);
  fetch(program, hiprtc.GetProgramLogSize, hiprtc.GetProgramLog, &out->log);
  hiprtc.DestroyProgram(&program);
  return compiled;
}
