#include "worker/comgr_pipeline.h"
#include "worker/compilers.h"
#include "worker/opencl_library.h"
#include "worker/symbols.h"
#include "worker/system_headers.h"

// Past this, preprocessing a source once more costs what the smaller library saves.
enum { LARGEST_WORTH_SHRINKING = 400 << 10 };

static int language_version(const unit *source) {
  int language = comgr.LANGUAGE_OPENCL_1_2;
  EACH(option, source->options)
    if (text_starts(*option, "-cl-std="))
      language = strchr(*option, '1') ? comgr.LANGUAGE_OPENCL_1_2 : comgr.LANGUAGE_OPENCL_2_0;
  return language;
}

static bool compile(const unit *source, int language, bool has_headers, bool shrunk, output *out) {
  pipeline chain = pipeline_start(source, out);
  chain.on_disk = shrunk;
  strings back_end = {};
  if (!has_headers) pipeline_run(&chain, comgr.ACTION_ADD_PRECOMPILED_HEADERS, language, nullptr);
  pipeline_select_options(source, KILN_LIST("-O", "-m", "-R"), &back_end);
  pipeline_run(&chain, comgr.ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, language,
               unit_all_options(source).items);
  pipeline_run(&chain, comgr.ACTION_CODEGEN_BC_TO_RELOCATABLE, comgr.LANGUAGE_NONE, back_end.items);
  return pipeline_finish(&chain, nullptr);
}

// Fails if a function turns out to be missing, as for any other fault.
static bool try_small_library(const unit *source, int language, bool has_headers, output *out) {
  output text = {};
  pipeline chain = pipeline_start(source, &text);
  pipeline_run(&chain, comgr.ACTION_SOURCE_TO_PREPROCESSOR, language,
               unit_all_options(source).items);
  const bool preprocessed = pipeline_take(&chain, comgr.DATA_KIND_SOURCE);
  opencl_library_expect(buffer_bytes(&text.code));
  const bool compiled = preprocessed && compile(source, language, has_headers, true, out) &&
                        !symbols_have_undefined(buffer_bytes(&out->code));
  opencl_library_expect((bytes){});
  output_free(&text);
  if (!compiled) output_free(out);
  return compiled;
}

bool comgr_compile_opencl(unit *source, bool may_shrink, output *out) {
  const int language = language_version(source);
  const char *headers = system_headers_of_clang(&source->request->memory);
  // COMgr's precompiled header is the second choice: on 6.3 it fails some kernels as "corrupted".
  if (headers)
    strings_add_all(&source->request->memory, &source->own_options,
                    KILN_LIST("-Xclang", "-finclude-default-header", "-Xclang",
                              "-fdeclare-opencl-builtins", "-isystem", headers));
  may_shrink &= source->request->source.text.size <= LARGEST_WORTH_SHRINKING;
  if ((may_shrink && opencl_library_can_shrink() &&
       try_small_library(source, language, headers, out)) ||
      compile(source, language, headers, false, out))
    return true;
  if (!headers && strstr(buffer_text(&out->log), "AST file"))
    buffer_format(&out->log, "Install clang's headers (libclang-common-%u-dev) to avoid this.\n",
                  rocm.llvm_major);
  return false;
}
