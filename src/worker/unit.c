#include "worker/unit.h"

#include "worker/file_view.h"
#include "worker/instances.h"
#include "worker/libraries.h"
#include "worker/macro_use.h"
#include "worker/nvrtc.h"
#include "worker/recovered_headers.h"
#include "worker/system_headers.h"

// A parameter is defined after HIP's header, so that it may be called T and a sweep shares one
// prelude. A name that the header tests would lose its effect there.
bool unit_macro_goes_first(const unit *source, const char *macro) {
  if (*macro == '_') return true;
  if (source->standard && text_starts_any(macro, KILN_LIST("HIP_", "NDEBUG"))) return true;
  return source->request->language == KILN_LANGUAGE_HIP &&
         macro_is_among(macro_use_of_builtin_header()->tested, macro);
}

// The code generator can call these by name alone. clang reads a function out of a prelude only
// once it has met its name.
static const char called_by_name[] =
    "#if defined(malloc) + defined(free) + defined(abort) + defined(printf) + defined(__mulsc3) + "
    "defined(__muldc3) + defined(__divsc3) + defined(__divdc3)\n#endif\n";

static void add_parameters(unit *source) {
  arena *memory = &source->request->memory;
  buffer header = {};
  buffer_add_text(&header, compiler_is_nvrtc() ? nvrtc_hip_names : called_by_name);
  buffer_add_text(&header, "#line 1 \"" PARAMETERS_FILE_NAME "\"\n");
  EACH(macro, source->request->macros) {
    const int size = (int)identifier_size(*macro);
    if (source->request->language == KILN_LANGUAGE_ASSEMBLY)
      PUSH(memory, source->options, arena_format(memory, "-Wa,-defsym,%s", *macro));
    else if (unit_macro_goes_first(source, *macro))
      PUSH(memory, source->options, arena_format(memory, "-D%s", *macro));
    else
      buffer_format(&header, "#undef %.*s\n#define %.*s %s\n", size, *macro, size, *macro,
                    *macro + size + 1);
  }
  source->parameters = buffer_finish(&header, memory);
}

static const char *write_main_file(const unit *source) {
  job *request = source->request;
  const char *name = request->source.name;
  buffer text = {};
  if (request->language == KILN_LANGUAGE_ASSEMBLY) {
    buffer_format(&text, ".include \"" SOURCE_ALIAS "%s\"\n", name);
  } else if (job_is_verbatim(request)) {
    buffer_format(&text, "#line 1 \"%s\"\n%s", name, request->source.text.data);
  } else {
    buffer_format(&text, "#line 1 \"%s\"\n#include \"" SOURCE_ALIAS "%s\"\n", name, name);
    // A brace that is never closed is reported here.
    buffer_add_text(&text, "#line 1 \"<end of source>\"\n\n");
    if (!source->name_expressions.count) instances_declare(request, &text);
  }
  return buffer_finish(&text, &request->memory).data;
}

// With these, no random ID and no path of this machine reaches the code.
static void add_reproducibility_options(unit *source) {
  job *request = source->request;
  arena *memory = &request->memory;
  strings *options = &source->own_options;
  // Bitcode is linked with other units', whose IDs have to differ.
  const digest_name unique = digest_to_name(&request->hash);
  if (request->language == KILN_LANGUAGE_HIP)
    PUSH(memory, *options,
         strings_have(request->options, "-fgpu-rdc") ? arena_format(memory, "-cuid=%s", unique.text)
                                                     : "-cuid=kiln");
  strings_add_all(memory, options,
                  KILN_LIST("-Xclang", "-main-file-name", "-Xclang",
                            arena_format(memory, SOURCE_ALIAS "%s", request->source.name)));
  if (request->headers.count) PUSH(memory, *options, "-ffile-prefix-map=" HEADERS_ALIAS "=");
  for (size_t i = 0; i < request->roots.count; i++)
    PUSH(memory, *options, arena_format(memory, "-ffile-prefix-map=" ALIAS_PREFIX "%zu/=", i));
}

static void add_standard_options(const unit *source, strings *to) {
  arena *memory = &source->request->memory;
  const char *clang = system_headers_of_clang(memory),
             *shared = system_headers_shared_with_libc(memory);
  strings_add_all(memory, to, KILN_LIST("-std=c++17", "-include", STANDARD_ALIAS));
  if (strings_have(source->request->options, "-mwavefrontsize64"))
    PUSH(memory, *to, "-D__KILN_WAVE64_ON_RDNA__");
  if (source->bare) PUSH(memory, *to, "-D__KILN_BARE__");
  // Under another spelling, since the view hides the first.
  if (shared) PUSH(memory, *to, arena_format(memory, "-idirafter%s/.", shared));
  if (!clang) return;
  PUSH(memory, *to, arena_format(memory, "-isystem%s/cuda_wrappers", clang));
  PUSH(memory, *to, arena_format(memory, "-isystem%s", clang));
  PUSH(memory, *to, arena_format(memory, "-ffile-prefix-map=%s/=", clang));
  PUSH(memory, *to, arena_format(memory, "-ffile-prefix-map=%s/=", system_headers_prefix(memory)));
}

strings unit_dialect_options(const unit *source) {
  strings options = {};
  if (source->standard) add_standard_options(source, &options);
  if (recovered_headers_exist() && !job_is_verbatim(source->request))
    strings_add_all(
        &source->request->memory, &options,
        KILN_LIST(("-idirafter" RECOVERED_ALIAS), ("-ffile-prefix-map=" RECOVERED_ALIAS "=")));
  return options;
}

static void add_amd_options(unit *source) {
  job *request = source->request;
  arena *memory = &request->memory;
  PUSH(memory, source->own_options, "-fdebug-compilation-dir=.");
  if (request->language == KILN_LANGUAGE_ASSEMBLY) {
    PUSH(memory, source->own_options, "-I" ALIAS_PREFIX "0");
  } else {
    add_reproducibility_options(source);
    if (request->language == KILN_LANGUAGE_HIP)
      strings_add_all(memory, &source->own_options, unit_dialect_options(source).items);
    strings_add_all(memory, &source->own_options, KILN_LIST("-include", PARAMETERS_ALIAS));
  }
  if (request->language == KILN_LANGUAGE_HIP)
    PUSH(memory, source->options, arena_format(memory, "--offload-arch=%s", request->target.id));
  if (request->language == KILN_LANGUAGE_OPENCL) PUSH(memory, source->options, "-O3");
}

static void add_nvidia_options(unit *source) {
  arena *memory = &source->request->memory;
  strings_add_all(memory, &source->own_options,
                  KILN_LIST(("--pre-include=" PARAMETERS_ALIAS), "--ptxas-options=-v"));
  // Its own cache would start the driver in every worker.
  if (nvrtc.version >= 1209)
    strings_add_all(memory, &source->own_options, KILN_LIST("--no-cache", "--frandom-seed=1"));
  PUSH(memory, source->options,
       arena_format(memory, "--gpu-architecture=%s", source->request->target.id));
}

unit unit_for_job(job *request, bool standard, bool bare, bool early_inline) {
  arena *memory = &request->memory;
  unit source = {.request = request, .standard = standard, .bare = bare};
  if (compiler_is_nvrtc() || job_is_verbatim(request)) source.name_expressions = request->instances;
  source.main_file = write_main_file(&source);
  (compiler_is_nvrtc() ? add_nvidia_options : add_amd_options)(&source);
  if (request->headers.count) PUSH(memory, source.own_options, "-I" ALIAS_PREFIX "headers");
  add_parameters(&source);
  if (early_inline)
    strings_add_all(memory, &source.options,
                    KILN_LIST("-mllvm", "-amdgpu-early-inline-all=true", "-mllvm",
                              "-amdgpu-function-calls=false"));
  strings_add_all(memory, &source.options, request->options.items);
  return source;
}

void output_free(output *out) {
  buffer_free(&out->code);
  buffer_free(&out->log);
  buffer_free(&out->ptx);
}

strings unit_all_options(const unit *source) {
  strings all = {};
  strings_add_all(&source->request->memory, &all, source->own_options.items);
  strings_add_all(&source->request->memory, &all, source->options.items);
  return all;
}
