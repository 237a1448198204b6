#include "worker/comgr_pipeline.h"
#include "worker/compilers.h"
#include "worker/system_headers.h"

static int language_version(const unit *source) {
  int language = comgr.LANGUAGE_OPENCL_1_2;
  EACH(option, source->options)
    if (text_starts(*option, "-cl-std="))
      language = strchr(*option, '1') ? comgr.LANGUAGE_OPENCL_1_2 : comgr.LANGUAGE_OPENCL_2_0;
  return language;
}

bool comgr_compile_opencl(unit *source, output *out) {
  arena *memory = &source->request->memory;
  const int language = language_version(source);
  const char *headers = system_headers_of_clang(memory);
  pipeline chain = pipeline_start(source, out);
  // COMgr's precompiled header is the second choice: on 6.3 it fails some kernels as "corrupted".
  if (headers)
    strings_add_all(memory, &source->own_options,
                    KILN_LIST("-Xclang", "-finclude-default-header", "-Xclang",
                              "-fdeclare-opencl-builtins", "-isystem", headers));
  else
    pipeline_run(&chain, comgr.ACTION_ADD_PRECOMPILED_HEADERS, language, NULL);
  strings back_end = {0};
  pipeline_select_options(source, KILN_LIST("-O", "-m", "-R"), &back_end);
  pipeline_run(&chain, comgr.ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, language,
               unit_all_options(source).items);
  pipeline_run(&chain, comgr.ACTION_CODEGEN_BC_TO_RELOCATABLE, comgr.LANGUAGE_NONE, back_end.items);
  if (pipeline_finish(&chain, NULL)) return true;
  if (!headers && strstr(buffer_text(&out->log), "AST file"))
    buffer_format(&out->log, "Install clang's headers (libclang-common-%u-dev) to avoid this.\n",
                  rocm.llvm_major);
  return false;
}
