#include "worker/instances.h"

#include "worker/libraries.h"
#include "worker/symbols.h"

#define TABLE "__amdgcn_name_expr_1"
#define TABLE_SYMBOL "_ZL20" TABLE
#define VARIABLE "__hiprtc_%zu"

enum { POINTER_SIZE = 8 };

static bool uses_table(void) { return hip_is_at_least(6, 1); }

static void add_string_literal(buffer *source, const char *text) {
  buffer_add_text(source, "\"");
  for (; *text; text++) buffer_format(source, strchr("\"\\?", *text) ? "\\%c" : "%c", *text);
  buffer_add_text(source, "\"");
}

void instances_declare(const job *request, buffer *source) {
  if (!request->instances.count) return;
  if (uses_table()) buffer_add_text(source, "static __device__ const void *" TABLE "[] = {\n");
  for (size_t i = 0; i < request->instances.count; i++) {
    const char *instance = request->instances.items[i];
    if (uses_table()) add_string_literal(source, instance);
    buffer_format(source, "\n#line %zu \"" ENTRY_POINT_FILE "\"\n", i + 1);
    if (uses_table())
      buffer_format(source, ", (void *)&%s,\n", instance);
    else
      buffer_format(source, "extern \"C\" constexpr auto " VARIABLE " = %s;\n", i + 1, instance);
  }
  // A use by host code keeps the table in the code object.
  if (uses_table())
    buffer_add_text(source, "};\nstatic auto __amdgcn_name_expr_stub_1 = " TABLE ";\n");
}

static const char *symbol_of(job *request, bytes code, size_t index) {
  if (uses_table()) return symbols_pointee(code, TABLE_SYMBOL, (2 * index + 1) * POINTER_SIZE);
  return symbols_pointee(code, arena_format(&request->memory, VARIABLE, index + 1), 0);
}

bool instances_find(job *request, entry *made, kiln_error **error) {
  // NVRTC has lowered them already.
  for (size_t i = made->instance_symbols.count; i < request->instances.count; i++)
    PUSH(&request->memory, made->instance_symbols, symbol_of(request, made->code, i));
  for (size_t i = 0; i < made->instance_symbols.count; i++) {
    const char *symbol = made->instance_symbols.items[i];
    kiln_metadata *found = nullptr;
    EACH(kernel, made->kernels)
      if (symbol && text_equal(kernel->symbol, symbol)) found = kernel;
    if (!found)
      return FAIL(error, KILN_ERROR_COMPILE, "the entry point %s is not a __global__ function",
                  request->instances.items[i]);
    found->name = request->instances.items[i];
  }
  return true;
}

bool instances_may_share(const entry *made) {
  return made->calls ||
         symbols_have_variable(made->code, KILN_LIST(TABLE_SYMBOL, "__hiprtc_", "__hip_cuid_"));
}
