#include "worker/disassembly.h"

#include "worker/libraries.h"
#include "worker/symbols.h"

#include <inttypes.h>
#include <sys/param.h>

enum { WORD_SIZE = 4, INSTRUCTION_WIDTH = 60 };

typedef struct listing {
  const function_code *function;
  uint64_t size, at;
  buffer *out;
} listing;

static uint64_t read_code(uint64_t from, char *to, uint64_t size, void *user) {
  const listing *state = user;
  const uint64_t offset = from - state->function->address;
  const uint64_t count = offset < state->size ? MIN(size, state->size - offset) : 0;
  if (count) memcpy(to, state->function->rest.data + offset, count);
  return count;
}

static void print_instruction(const char *text, void *user) {
  const listing *state = user;
  buffer_format(state->out, "  %-*s // %06" PRIx64, INSTRUCTION_WIDTH, text + strspn(text, " \t"),
                state->at);
}

static void print_branch_target(uint64_t address, void *user) {
  buffer_format(((listing *)user)->out, " -> %06" PRIx64, address);
}

static void list_function(comgr_handle disassembler, listing *state) {
  const uint64_t end = state->function->address + state->size;
  buffer_format(state->out, "%s%s:\n", state->out->size ? "\n" : "", state->function->symbol);
  for (uint64_t size = 0; state->at < end; state->at += size) {
    if (comgr.disassemble_instruction(disassembler, state->at, state, &size) != 0 || !size) {
      print_instruction("(not an instruction)", state);
      size = WORD_SIZE;
    }
    buffer_add_text(state->out, "\n");
  }
}

bool disassemble(arena *memory, targeted_code wanted, buffer *out, kiln_error **error) {
  comgr_handle disassembler;
  if (!symbols_are_in(wanted.code))
    return FAIL(error, KILN_ERROR_INPUT, "this is bitcode, which has no instructions yet");
  if (comgr.create_disassembly_info(arena_format(memory, COMGR_ISA_PREFIX "%s", wanted.target),
                                    read_code, print_instruction, print_branch_target,
                                    &disassembler) != 0)
    return FAIL(error, KILN_ERROR_TOOLCHAIN, "COMgr cannot disassemble code for %s", wanted.target);
  // The code lies at any offset in the message, and its tables need their alignment.
  const bytes code = {arena_copy(memory, wanted.code.data, wanted.code.size), wanted.code.size};
  const functions all = memory->failed ? (functions){} : symbols_functions(memory, code);
  EACH(function, all) {
    if (wanted.symbols.count && !strings_have(wanted.symbols, function->symbol)) continue;
    const uint64_t room =
        function + 1 < all.items + all.count ? function[1].address - function->address : UINT64_MAX;
    list_function(disassembler,
                  &(listing){function,
                             MIN(function->size ? function->size : room, function->rest.size),
                             function->address, out});
  }
  comgr.destroy_disassembly_info(disassembler);
  return arena_check(memory, error);
}
