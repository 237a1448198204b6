// OpenCL C and assembly, by the sequences of actions that MIOpen uses.
#include "support/raw_peer.h"
#include "worker/comgr_api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FUNCTION(name, ...) int (*name)(__VA_ARGS__);
#define CONSTANT(name, ...) int name;
// NOLINTEND(bugprone-macro-parentheses)

static struct {
  COMGR_FUNCTIONS(FUNCTION)
  COMGR_CONSTANTS(CONSTANT)
} comgr;

void load(void *library) {
  size_t major = 0, minor = 0;
#define FIND(name, ...) find(library, "amd_comgr_" #name, (void *)&comgr.name);
  COMGR_FUNCTIONS(FIND)
  comgr.get_version(&major, &minor);
#define CHOOSE(name, in_2, in_3) comgr.name = ((const int[]){in_2, in_3})[major >= 3];
  COMGR_CONSTANTS(CHOOSE)
}

static void act(int action, comgr_handle info, comgr_handle *data) {
  comgr_handle made;
  require(!comgr.create_data_set(&made) && !comgr.do_action(action, info, *data, made),
          "an action failed");
  comgr.destroy_data_set(*data);
  *data = made;
}

// The first option is the target, as HIPRTC takes it.
char *compile(const char *source, const char **fields, int count, size_t *size) {
  const bool assembly = strcmp(strrchr(fields[SOURCE], '.'), ".s") == 0;
  char isa[128];
  snprintf(isa, sizeof isa, COMGR_ISA_PREFIX "%s", strchr(fields[FIRST_OPTION], '=') + 1);
  fields[FIRST_OPTION] = "-O3";
  comgr_handle file, data, info, code;
  require(!comgr.create_data(comgr.DATA_KIND_SOURCE, &file) &&
              !comgr.set_data(file, strlen(source), source) &&
              !comgr.set_data_name(file, assembly ? "source.s" : "source.cl") &&
              !comgr.create_data_set(&data) && !comgr.data_set_add(data, file) &&
              !comgr.create_action_info(&info) && !comgr.action_info_set_isa_name(info, isa) &&
              !comgr.action_info_set_logging(info, true) &&
              !comgr.action_info_set_option_list(info, fields + FIRST_OPTION,
                                                 (size_t)(count - FIRST_OPTION)),
          "no input");
  if (assembly) {
    act(comgr.ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE, info, &data);
  } else {
    comgr.action_info_set_language(info, comgr.LANGUAGE_OPENCL_1_2);
    act(comgr.ACTION_ADD_PRECOMPILED_HEADERS, info, &data);
    act(comgr.ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, info, &data);
    act(comgr.ACTION_CODEGEN_BC_TO_RELOCATABLE, info, &data);
  }
  comgr.action_info_set_option_list(info, nullptr, 0);
  act(comgr.ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, info, &data);
  require(!comgr.action_data_get_data(data, comgr.DATA_KIND_EXECUTABLE, 0, &code) &&
              !comgr.get_data(code, size, nullptr),
          "no code");
  char *answer = malloc(*size);
  require(answer && !comgr.get_data(code, size, answer), "out of memory");
  comgr.release_data(code);
  comgr.release_data(file);
  comgr.destroy_data_set(data);
  comgr.destroy_action_info(info);
  return answer;
}
