#include "worker/ptx.h"

#include "worker/symbols.h"

#include <stdlib.h>

enum { WARP_SIZE = 32, LARGEST_BLOCK = 1024, WORD_SIZE = 4, POINTER_SIZE = 8 };

static uint32_t number_after(const char *text, const char *label, uint32_t otherwise) {
  const char *found = strstr(text, label);
  return found ? (uint32_t)strtoul(found + strlen(label), nullptr, 10) : otherwise;
}

static uint32_t number_before(const char *text, const char *label) {
  const char *start = strstr(text, label);
  while (start && start > text && start[-1] >= '0' && start[-1] <= '9') start--;
  return start ? (uint32_t)strtoul(start, nullptr, 10) : 0;
}

static const char *up_to(arena *memory, const char *text, const char *end) {
  const char *found = strstr(text, end);
  return arena_copy(memory, text, found ? (size_t)(found - text) : strlen(text));
}

// As in ".param .u64 .ptr .align 1 k_param_1" or ".param .align 8 .b8 k_param_2[16]".
static kiln_argument read_parameter(const char *text, uint32_t *offset) {
  const bool aggregate = strchr(text, '[') != nullptr;
  const uint32_t size =
      aggregate ? number_after(text, "[", 0)
                : (uint32_t)strtoul(text + strcspn(text, "0123456789"), nullptr, 10) / CHAR_BIT;
  const uint32_t alignment = aggregate ? number_after(text, ".align ", 1) : size;
  const uint32_t start = alignment ? (*offset + alignment - 1) / alignment * alignment : *offset;
  *offset = start + size;
  const char *kind = strstr(text, ".ptr")                                        ? "global_buffer"
                     : aggregate || size != POINTER_SIZE || strstr(text, ".f64") ? "by_value"
                                                                                 : "unknown";
  return (kiln_argument){"", kind, start, size};
}

static uint32_t read_launch_bound(const char *heading) {
  char *at = strstr(heading, ".maxntid");
  if (!at) return LARGEST_BLOCK;
  uint32_t threads = (uint32_t)strtoul(at + strlen(".maxntid"), &at, 10);
  while (*at == ',') threads *= (uint32_t)strtoul(at + 1, &at, 10);
  return threads;
}

static void read_resources(arena *memory, const char *log, kiln_metadata *kernel) {
  const char *start = strstr(log, arena_format(memory, "entry function '%s'", kernel->symbol));
  const char *report = up_to(memory, start ? start : "", "Compiling entry");
  kernel->vgprs = number_before(report, " registers");
  kernel->lds = number_before(report, " bytes smem");
  kernel->scratch = number_before(report, " bytes stack frame");
  kernel->spills = number_before(report, " bytes spill stores") / WORD_SIZE;
}

// `heading` runs from the kernel's name to its body.
static kiln_metadata read_kernel(arena *memory, const char *heading, const char *log) {
  VECTOR(kiln_argument) args = {};
  uint32_t offset = 0;
  const strings lines = strings_split(memory, heading, "\n");
  EACH(line, lines)
    if (strstr(*line, ".param ")) PUSH(memory, args, read_parameter(*line, &offset));
  const char *symbol = up_to(memory, heading, "(");
  kiln_metadata kernel = {.name = symbols_source_name(memory, symbol),
                          .symbol = symbol,
                          .wave_size = WARP_SIZE,
                          .max_block = read_launch_bound(heading),
                          .args = args.items,
                          .arg_count = args.count};
  read_resources(memory, log, &kernel);
  return kernel;
}

void ptx_read_kernels(arena *memory, const char *ptx, const char *log, entry *made) {
  for (const char *at = ptx; (at = strstr(at, ".entry ")); at++)
    PUSH(memory, made->kernels,
         read_kernel(memory, up_to(memory, at + strlen(".entry "), "{"), log));
  // A function that is declared ahead has a semicolon where its body would be.
  for (const char *at = ptx; (at = strstr(at, ".func ")); at++)
    made->calls += at[strcspn(at, "{;")] == '{';
}
