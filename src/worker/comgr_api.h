// What kiln uses of COMgr, for every version from 2.4 on. The tests check each name and number here
// against the real header of each toolchain.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct comgr_handle {
  uint64_t handle;
} comgr_handle;

// X(name without amd_comgr_, parameters...). All return a status, where 0 is success.
#define COMGR_FUNCTIONS(X)                                                                         \
  X(get_version, size_t *, size_t *)                                                               \
  X(get_isa_count, size_t *)                                                                       \
  X(get_isa_name, size_t, const char **)                                                           \
  X(get_isa_metadata, const char *, comgr_handle *)                                                \
  X(create_data, int, comgr_handle *)                                                              \
  X(release_data, comgr_handle)                                                                    \
  X(set_data, comgr_handle, size_t, const char *)                                                  \
  X(set_data_name, comgr_handle, const char *)                                                     \
  X(get_data, comgr_handle, size_t *, char *)                                                      \
  X(create_data_set, comgr_handle *)                                                               \
  X(destroy_data_set, comgr_handle)                                                                \
  X(data_set_add, comgr_handle, comgr_handle)                                                      \
  X(data_set_remove, comgr_handle, int)                                                            \
  X(action_data_get_data, comgr_handle, int, size_t, comgr_handle *)                               \
  X(create_action_info, comgr_handle *)                                                            \
  X(destroy_action_info, comgr_handle)                                                             \
  X(action_info_set_isa_name, comgr_handle, const char *)                                          \
  X(action_info_set_language, comgr_handle, int)                                                   \
  X(action_info_set_option_list, comgr_handle, const char *const *, size_t)                        \
  X(action_info_set_logging, comgr_handle, bool)                                                   \
  X(do_action, int, comgr_handle, comgr_handle, comgr_handle)                                      \
  X(create_disassembly_info, const char *, uint64_t (*)(uint64_t, char *, uint64_t, void *),       \
    void (*)(const char *, void *), void (*)(uint64_t, void *), comgr_handle *)                    \
  X(destroy_disassembly_info, comgr_handle)                                                        \
  X(disassemble_instruction, comgr_handle, uint64_t, void *, uint64_t *)                           \
  X(get_data_metadata, comgr_handle, comgr_handle *)                                               \
  X(destroy_metadata, comgr_handle)                                                                \
  X(metadata_lookup, comgr_handle, const char *, comgr_handle *)                                   \
  X(index_list_metadata, comgr_handle, size_t, comgr_handle *)                                     \
  X(get_metadata_list_size, comgr_handle, size_t *)                                                \
  X(get_metadata_string, comgr_handle, size_t *, char *)

// The same, from 3.0 on.
#define COMGR_LATER_FUNCTIONS(X) X(action_info_set_vfs, comgr_handle, bool)

// X(name without AMD_COMGR_, value in 2.x, value from 3.0 on); -1 where a version lacks it. 3.0
// renumbered these, and a wrong number fails with no log.
#define COMGR_CONSTANTS(X)                                                                         \
  X(DATA_KIND_SOURCE, 1, 1)                                                                        \
  X(DATA_KIND_LOG, 5, 5)                                                                           \
  X(DATA_KIND_EXECUTABLE, 8, 8)                                                                    \
  X(LANGUAGE_NONE, 0, 0)                                                                           \
  X(LANGUAGE_OPENCL_1_2, 1, 1)                                                                     \
  X(LANGUAGE_OPENCL_2_0, 2, 2)                                                                     \
  X(LANGUAGE_HIP, 4, 3)                                                                            \
  X(ACTION_SOURCE_TO_PREPROCESSOR, 0, 0)                                                           \
  X(ACTION_ADD_PRECOMPILED_HEADERS, 1, 1)                                                          \
  X(ACTION_COMPILE_SOURCE_TO_BC, 2, 2)                                                             \
  X(ACTION_ADD_DEVICE_LIBRARIES, 3, -1)                                                            \
  X(ACTION_LINK_BC_TO_BC, 4, 3)                                                                    \
  X(ACTION_CODEGEN_BC_TO_RELOCATABLE, 6, 4)                                                        \
  X(ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, 9, 7)                                                   \
  X(ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE, 10, 8)                                                  \
  X(ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, 15, 12)                                          \
  X(ACTION_COMPILE_SOURCE_TO_RELOCATABLE, 16, 13)

#define COMGR_ISA_PREFIX "amdgcn-amd-amdhsa--"
