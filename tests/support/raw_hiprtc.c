#include "support/raw_peer.h"

#include <stdlib.h>
#include <string.h>

static struct {
  int (*create)(void **, const char *, const char *, int, const char **, const char **);
  int (*add_name)(void *, const char *);
  int (*compile)(void *, int, const char **);
  int (*code_size)(void *, size_t *), (*log_size)(void *, size_t *);
  int (*code)(void *, char *), (*log)(void *, char *);
  int (*destroy)(void **);
} hiprtc;

void load(void *library) {
  find(library, "hiprtcCreateProgram", (void *)&hiprtc.create);
  find(library, "hiprtcAddNameExpression", (void *)&hiprtc.add_name);
  find(library, "hiprtcCompileProgram", (void *)&hiprtc.compile);
  find(library, "hiprtcGetCodeSize", (void *)&hiprtc.code_size);
  find(library, "hiprtcGetCode", (void *)&hiprtc.code);
  find(library, "hiprtcGetProgramLogSize", (void *)&hiprtc.log_size);
  find(library, "hiprtcGetProgramLog", (void *)&hiprtc.log);
  find(library, "hiprtcDestroyProgram", (void *)&hiprtc.destroy);
}

char *compile(const char *source, const char **fields, int count, size_t *size) {
  void *program = nullptr;
  require(!hiprtc.create(&program, source, "source.hip", 0, nullptr, nullptr), "no program");
  if (strcmp(fields[ENTRY], "-") != 0) hiprtc.add_name(program, fields[ENTRY]);
  const int failed = hiprtc.compile(program, count - FIRST_OPTION, fields + FIRST_OPTION);
  (failed ? hiprtc.log_size : hiprtc.code_size)(program, size);
  char *answer = calloc(*size + 1, 1);
  require(answer != nullptr, "out of memory");
  (failed ? hiprtc.log : hiprtc.code)(program, answer);
  require(!failed, answer);
  hiprtc.destroy(&program);
  return answer;
}
