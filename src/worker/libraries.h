// The toolchain's libraries, loaded at run time.
#pragma once

#include "model/job.h"
#include "model/toolchain.h"
#include "worker/comgr_api.h"
#include "worker/hiprtc_api.h"
#include "worker/llvm_api.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARE_FUNCTION(name, ...) int (*name)(__VA_ARGS__);
#define DECLARE_SHARED_FUNCTION(name, in_nvrtc, ...) DECLARE_FUNCTION(name, __VA_ARGS__)
#define DECLARE_WITH_RESULT(result, name, ...) result (*name)(__VA_ARGS__);
#define DECLARE_CONSTANT(name, ...) int name;
// NOLINTEND(bugprone-macro-parentheses)

typedef struct comgr_table {
  COMGR_FUNCTIONS(DECLARE_FUNCTION)
  COMGR_LATER_FUNCTIONS(DECLARE_FUNCTION)
  COMGR_CONSTANTS(DECLARE_CONSTANT)
} comgr_table;

typedef struct hiprtc_table {
  HIPRTC_FUNCTIONS(DECLARE_SHARED_FUNCTION)
  HIPRTC_LATER_FUNCTIONS(DECLARE_FUNCTION)
} hiprtc_table;

typedef struct nvrtc_table {
  NVRTC_FUNCTIONS(DECLARE_FUNCTION)
  int version; // 100 * major + minor; 0 on AMD
} nvrtc_table;

// All NULL unless all are there.
typedef struct llvm_table {
  LLVM_FUNCTIONS(DECLARE_WITH_RESULT)
} llvm_table;

typedef struct rocm_facts {
  const char *folder;            // of the libraries
  unsigned hip_major, hip_minor; // zeros if no file name gives them
  unsigned hip_patch;
  unsigned llvm_major;  // 0 where LLVM is linked into COMgr
  bytes builtin_header; // empty if libhiprtc-builtins is not installed
} rocm_facts;

extern comgr_table comgr;
extern hiprtc_table hiprtc;
extern nvrtc_table nvrtc;
extern llvm_table llvm;
extern rocm_facts rocm;

// Fills those of the above that the platform has, and describes the toolchain but for its identity.
bool libraries_load(const char *hiprtc_path, const char *comgr_path, arena *memory,
                    toolchain *tools, kiln_error **error);

static inline bool compiler_is_nvrtc(void) { return nvrtc.version != 0; }
// An unknown version counts as the newest.
bool hip_is_at_least(unsigned major, unsigned minor);
