// The calls on programs. Each checks its arguments in HIPRTC's order, for HIPRTC's result; where
// HIPRTC would crash, it gives the nearest.
#include "hiprtc/exports.h"
#include "hiprtc/program.h"

#include <elf.h>

typedef enum part { PART_LOG, PART_CODE, PART_BITCODE } part;

static bool is_given(const char *text) { return text && *text; }

int hiprtcCreateProgram(void **handle, const char *source, const char *name, int header_count,
                        const char **headers, const char **header_names) {
  if (!handle) return RTC_ERROR_INVALID_PROGRAM;
  if (header_count < 0 || (header_count && (!headers || !header_names)) || !is_given(source))
    return RTC_ERROR_INVALID_INPUT;
  for (int i = 0; i < header_count; i++)
    if (!is_given(headers[i]) || !is_given(header_names[i])) return RTC_ERROR_INVALID_INPUT;
  program *self = arena_new_owner(sizeof *self);
  if (!self) return RTC_ERROR_OUT_OF_MEMORY;
  arena *memory = &self->memory;
  pthread_mutex_init(&self->lock, nullptr);
  self->hiprtc = vendor_of(__builtin_return_address(0));
  self->source = arena_text(memory, source);
  self->name = name ? arena_text(memory, name) : nullptr;
  for (int i = 0; i < header_count; i++)
    PUSH(memory, self->headers,
         (kiln_header){arena_text(memory, header_names[i]), arena_text(memory, headers[i])});
  if (memory->failed) {
    arena_free(memory);
    return RTC_ERROR_OUT_OF_MEMORY;
  }
  *handle = self;
  return RTC_SUCCESS;
}

int hiprtcDestroyProgram(void **handle) {
  if (!handle) return RTC_ERROR_INVALID_INPUT;
  program *self = *handle;
  if (!self) return RTC_SUCCESS;
  if (self->real) self->hiprtc->DestroyProgram(&self->real);
  client_free_code(self->result.code);
  arena_free(&self->memory);
  return RTC_SUCCESS;
}

static program *enter(void *handle) {
  program *self = handle;
  pthread_mutex_lock(&self->lock);
  return self;
}

static int leave(program *self, int result) {
  pthread_mutex_unlock(&self->lock);
  return result;
}

int hiprtcAddNameExpression(void *handle, const char *expression) {
  if (!is_given(expression)) return RTC_ERROR_INVALID_INPUT;
  if (!handle) return RTC_ERROR_INVALID_PROGRAM;
  program *self = enter(handle);
  if (self->real) return leave(self, self->hiprtc->AddNameExpression(self->real, expression));
  PUSH(&self->memory, self->expressions, arena_text(&self->memory, expression));
  return leave(self, self->memory.failed ? RTC_ERROR_OUT_OF_MEMORY : RTC_SUCCESS);
}

int hiprtcCompileProgram(void *handle, int option_count, const char **options) {
  if (!handle) return RTC_ERROR_INVALID_PROGRAM;
  if (option_count < 0 || (option_count && !options)) return RTC_ERROR_INVALID_INPUT;
  const strings given = {options, (size_t)option_count};
  EACH(option, given)
    if (!*option) return RTC_ERROR_INVALID_INPUT;
  program *self = enter(handle);
  return leave(self, program_compile(self, given));
}

int hiprtcGetLoweredName(void *handle, const char *expression, const char **lowered) {
  if (!expression || !lowered) return RTC_ERROR_INVALID_INPUT;
  if (!handle) return RTC_ERROR_INVALID_PROGRAM;
  program *self = enter(handle);
  if (self->real) return leave(self, self->hiprtc->GetLoweredName(self->real, expression, lowered));
  const char *found = program_lowered_name(self, expression);
  if (found) *lowered = found;
  return leave(self, found ? RTC_SUCCESS : RTC_ERROR_NAME_EXPRESSION_NOT_VALID);
}

// HIPRTC's log has no terminator.
static bytes content_of(const program *self, part which) {
  const kiln_code *code = self->result.code;
  const char *log = self->result.log;
  if (which == PART_LOG) return (bytes){log, log ? strlen(log) : 0};
  const bool is_bitcode =
      code && (code->size < SELFMAG || memcmp(code->data, ELFMAG, SELFMAG) != 0);
  return code && is_bitcode == (which == PART_BITCODE) ? (bytes){code->data, code->size}
                                                       : (bytes){};
}

static int fetch_from_hiprtc(const program *self, part which, size_t *size, char *data) {
  const vendor *real = self->hiprtc;
  int (*const sizers[])(void *, size_t *) = {real->GetProgramLogSize, real->GetCodeSize,
                                             real->GetBitcodeSize};
  int (*const getters[])(void *, char *) = {real->GetProgramLog, real->GetCode, real->GetBitcode};
  if (!getters[which]) return RTC_ERROR_INVALID_PROGRAM;
  return size ? sizers[which](self->real, size) : getters[which](self->real, data);
}

// Gives one of the size and the data.
static int fetch(void *handle, part which, size_t *size, char *data) {
  if (!size && !data) return RTC_ERROR_INVALID_INPUT;
  if (!handle) return RTC_ERROR_INVALID_PROGRAM;
  program *self = enter(handle);
  if (self->real) return leave(self, fetch_from_hiprtc(self, which, size, data));
  const bytes content = content_of(self, which);
  if (which == PART_BITCODE && !content.size) return leave(self, RTC_ERROR_INVALID_PROGRAM);
  if (size) *size = content.size;
  if (data && content.size) memcpy(data, content.data, content.size);
  return leave(self, RTC_SUCCESS);
}

int hiprtcGetProgramLogSize(void *handle, size_t *size) {
  return fetch(handle, PART_LOG, size, nullptr);
}

int hiprtcGetProgramLog(void *handle, char *log) { return fetch(handle, PART_LOG, nullptr, log); }

int hiprtcGetCodeSize(void *handle, size_t *size) {
  return fetch(handle, PART_CODE, size, nullptr);
}

int hiprtcGetCode(void *handle, char *code) { return fetch(handle, PART_CODE, nullptr, code); }

int hiprtcGetBitcodeSize(void *handle, size_t *size) {
  return fetch(handle, PART_BITCODE, size, nullptr);
}

int hiprtcGetBitcode(void *handle, char *bitcode) {
  return fetch(handle, PART_BITCODE, nullptr, bitcode);
}
