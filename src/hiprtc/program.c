#include "hiprtc/program.h"

#include "hiprtc/exports.h"

#include <ctype.h>

// As in HIPRTC, the first option that names a target decides.
static kiln_request request_for(program *self) {
  kiln_request request =
      *KILN_REQUEST(.text = self->source, .name = self->name, .headers = self->headers.items,
                    .entries = self->expressions.items, .compiler = KILN_COMPILER_VERBATIM);
  strings others = {};
  EACH(option, self->options) {
    const char *prefix =
        text_prefix_among(*option, KILN_LIST("--offload-arch=", "--gpu-architecture="));
    if (prefix && !request.target)
      request.target = *option + strlen(prefix);
    else
      PUSH(&self->memory, others, *option);
  }
  request.options = others.items;
  return request;
}

// Makes HIPRTC's own program, and repeats on it what has been done so far.
static bool hand_over(program *self, bool was_compiled) {
  const vendor *real = self->hiprtc = self->hiprtc ? self->hiprtc : client_vendor(nullptr);
  strings texts = {}, names = {};
  EACH(header, self->headers) {
    PUSH(&self->memory, texts, header->text);
    PUSH(&self->memory, names, header->name);
  }
  if (!real || self->memory.failed ||
      real->CreateProgram(&self->real, self->source, self->name, (int)texts.count, texts.items,
                          names.items) != RTC_SUCCESS)
    return false;
  for (size_t i = 0; i <= self->expressions.count; i++) {
    if (was_compiled && i == self->expressions_compiled)
      real->CompileProgram(self->real, (int)self->options.count, self->options.items);
    if (i < self->expressions.count)
      real->AddNameExpression(self->real, self->expressions.items[i]);
  }
  return true;
}

static int leave_to_hiprtc(program *self, strings options, bool was_compiled, const char *reason) {
  if (environment_is_on("KILN_STRICT")) {
    self->result.log = arena_format(
        &self->memory, "error: kiln: strict mode forbids a compile by HIPRTC: %s\n", reason);
    client_note_failure();
    return RTC_ERROR_COMPILATION;
  }
  client_decline(reason);
  if (!self->real && !hand_over(self, was_compiled)) return RTC_ERROR_COMPILATION;
  return self->hiprtc->CompileProgram(self->real, (int)options.count, options.items);
}

int program_compile(program *self, strings options) {
  // What HIPRTC makes of a second compile depends on its version and on what the first left.
  if (self->result.log)
    return self->result.outcome == VERDICT_FATAL
               ? RTC_ERROR_COMPILATION
               : leave_to_hiprtc(self, options, true, "the program was compiled before");
  self->options = strings_copy(&self->memory, options);
  self->expressions_compiled = self->expressions.count;
  const kiln_request request = request_for(self);
  if (self->memory.failed) return RTC_ERROR_OUT_OF_MEMORY;
  self->result = request.target && text_equal(request.target, "amdgcnspirv")
                     ? (answer){VERDICT_DECLINED, nullptr, "kiln does not keep SPIR-V"}
                     : client_compile(self->hiprtc, request, &self->memory);
  if (self->result.outcome == VERDICT_DECLINED)
    return leave_to_hiprtc(self, options, false, self->result.log);
  return self->result.code ? RTC_SUCCESS : RTC_ERROR_COMPILATION;
}

// The form in which HIPRTC compares expressions.
static const char *stripped(arena *memory, const char *expression, bool keep_spaces) {
  size_t size = strlen(expression);
  if (size && expression[size - 1] == ')') {
    const size_t before = strcspn(expression, "(");
    size = before < size ? size - before - 1 : 0;
    expression += before;
  }
  const size_t start = size && *expression == '&';
  char *text = (char *)arena_copy(memory, expression + start, size - start), *end = text;
  if (keep_spaces || !*text) return text;
  for (const char *at = text; *at; at++)
    if (!isspace((unsigned char)*at)) *end++ = *at;
  *end = '\0';
  return text;
}

const char *program_lowered_name(program *self, const char *expression) {
  if (!self->result.code) return nullptr;
  const char *const *lowered = self->result.code->lowered_names, *found = "";
  for (size_t i = 0; i < self->expressions_compiled && !*found; i++)
    if (text_equal(self->expressions.items[i], expression)) found = lowered[i];
  const bool keep_spaces = self->hiprtc && self->hiprtc->heeds_spaces;
  arena memory = {};
  const char *wanted = stripped(&memory, expression, keep_spaces);
  for (size_t i = 0; i < self->expressions_compiled && !*found; i++)
    if (text_equal(stripped(&memory, self->expressions.items[i], keep_spaces), wanted))
      found = lowered[i];
  arena_free(&memory);
  return *found ? found : nullptr;
}
