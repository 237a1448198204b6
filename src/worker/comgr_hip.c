// HIP through COMgr: the standard dialect, and the hiprtc one with the actions and options of the
// toolchain's own HIPRTC. To see those, run HIPRTC with AMD_COMGR_EMIT_VERBOSE_LOGS=1
// AMD_COMGR_REDIRECT_LOGS=stdout.
#include "worker/comgr_pipeline.h"
#include "worker/compilers.h"

#include <stdlib.h>

// Stands for a version that the libraries' names do not give.
enum { NEWEST_HIP = 7 };

static bool wgp_mode_enabled(void) {
  const char *value = environment_value("GPU_ENABLE_WGP_MODE");
  return !value || text_equal(value, "true") || strtol(value, nullptr, 10) != 0;
}

static void add_from_environment(arena *memory, const char *variable, strings *to) {
  const char *value = environment_value(variable);
  const strings words = strings_split(memory, value ? value : "", " \t\n");
  EACH(word, words)
    if (**word) PUSH(memory, *to, *word);
}

// `leading` holds the options in which versions differ.
static strings front_end_options(const unit *source, const char *const *leading) {
  arena *memory = &source->request->memory;
  const unsigned major = rocm.hip_major, minor = rocm.hip_minor, patch = rocm.hip_patch;
  strings options = {};
  strings_add_all(memory, &options, leading);
  strings_add_all(memory, &options, KILN_LIST("-O3", "-nogpuinc"));
  PUSH(memory, options,
       arena_format(memory, "--hip-version=%u.%u.%u", major ? major : NEWEST_HIP, minor, patch));
  if (!source->standard)
    strings_add_all(memory, &options,
                    KILN_LIST(arena_format(memory, "-DHIP_VERSION_MAJOR=%u", major),
                              arena_format(memory, "-DHIP_VERSION_MINOR=%u", minor),
                              arena_format(memory, "-DHIP_VERSION_PATCH=%u", patch),
                              "-D__HIPCC_RTC__", "-include", BUILTIN_HEADER_NAME, "-std=c++14",
                              "-Wno-gnu-line-marker", "-Wno-missing-prototypes"));
  if (hip_is_at_least(6, 0))
    add_from_environment(memory, "HIPRTC_COMPILE_OPTIONS_APPEND", &options);
  strings_add_all(memory, &options, unit_all_options(source).items);
  return options;
}

static bool compile_like_5_2(const unit *source, pipeline *chain) {
  const strings options =
      front_end_options(source, KILN_LIST("-mllvm", "-amdgpu-prelink", "-mcumode"));
  pipeline_run(chain, comgr.ACTION_COMPILE_SOURCE_TO_BC, comgr.LANGUAGE_HIP, options.items);
  pipeline_run(chain, comgr.ACTION_ADD_DEVICE_LIBRARIES, comgr.LANGUAGE_HIP, nullptr);
  pipeline_run(chain, comgr.ACTION_LINK_BC_TO_BC, comgr.LANGUAGE_HIP, nullptr);
  pipeline_run(chain, comgr.ACTION_CODEGEN_BC_TO_RELOCATABLE, comgr.LANGUAGE_NONE,
               KILN_LIST("-O3", "-mllvm", "-amdgpu-internalize-symbols", "-mcumode"));
  return pipeline_finish(chain, nullptr);
}

static bool link_and_generate(const unit *source, pipeline *chain) {
  strings back_end = {};
  strings_add_all(chain->memory, &back_end,
                  KILN_LIST("-O3", "-mllvm", "-amdgpu-internalize-symbols"));
  pipeline_select_options(source, source->standard ? KILN_LIST("-O", "-m", "-R") : nullptr,
                          &back_end);
  pipeline_run(chain, comgr.ACTION_LINK_BC_TO_BC, comgr.LANGUAGE_HIP, nullptr);
  pipeline_run(chain, comgr.ACTION_CODEGEN_BC_TO_RELOCATABLE, comgr.LANGUAGE_NONE, back_end.items);
  return pipeline_finish(chain, nullptr);
}

static bool compile_like_5_7(const unit *source, pipeline *chain) {
  const bool cu_mode = !source->standard && wgp_mode_enabled();
  const strings options = front_end_options(
      source, KILN_LIST("-Xclang", "-disable-llvm-passes", cu_mode ? "-mcumode" : nullptr));
  pipeline_run(chain, comgr.ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, comgr.LANGUAGE_HIP,
               options.items);
  return link_and_generate(source, chain);
}

static bool compile_like_6_1(const unit *source, pipeline *chain) {
  const strings options =
      front_end_options(source, wgp_mode_enabled() ? nullptr : KILN_LIST("-mcumode"));
  strings link = {};
  add_from_environment(chain->memory, "HIPRTC_LINK_OPTIONS_APPEND", &link);
  pipeline_run(chain, comgr.ACTION_COMPILE_SOURCE_TO_RELOCATABLE, comgr.LANGUAGE_HIP,
               options.items);
  return pipeline_finish(chain, link.items);
}

// The device libraries that clang's driver would choose. Before 2.6, COMgr keeps it from that.
static strings library_choices(const unit *source) {
  const strings given = source->options;
  const bool fast = strings_have(given, "-ffast-math");
  const struct {
    const char *name;
    bool wanted;
  } choices[] = {{"wavefrontsize64", !target_is_rdna(&source->request->target) ||
                                         strings_have(given, "-mwavefrontsize64")},
                 {"correctly_rounded_sqrt",
                  !strings_have(given, "-fno-hip-fp32-correctly-rounded-divide-sqrt")},
                 {"daz_opt", strings_have(given, "-fgpu-flush-denormals-to-zero")},
                 {"finite_only", fast || strings_have(given, "-ffinite-math-only")},
                 {"unsafe_math", fast || strings_have(given, "-funsafe-math-optimizations")}};
  strings chosen = {};
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (choices[i].wanted) PUSH(&source->request->memory, chosen, choices[i].name);
  return chosen;
}

static bool compile_standard_on_5_2(const unit *source, pipeline *chain) {
  const strings options = front_end_options(source, KILN_LIST("-Xclang", "-disable-llvm-passes"));
  pipeline_run(chain, comgr.ACTION_COMPILE_SOURCE_TO_BC, comgr.LANGUAGE_HIP, options.items);
  pipeline_run(chain, comgr.ACTION_ADD_DEVICE_LIBRARIES, comgr.LANGUAGE_HIP,
               library_choices(source).items);
  return link_and_generate(source, chain);
}

bool comgr_compile_standard(const unit *source, output *out) {
  pipeline chain = pipeline_start(source, out);
  return hip_is_at_least(6, 1)   ? compile_like_6_1(source, &chain)
         : hip_is_at_least(5, 7) ? compile_like_5_7(source, &chain)
                                 : compile_standard_on_5_2(source, &chain);
}

bool comgr_compile_hip(const unit *source, output *out) {
  // Other code than HIPRTC's must not pass for it, so a version that is not known is refused.
  static const struct {
    unsigned first, last; // 100 * major + minor
    bool (*compile)(const unit *, pipeline *);
  } recipes[] = {
      {502, 502, compile_like_5_2}, {507, 600, compile_like_5_7}, {601, 604, compile_like_6_1}};
  if (!rocm.builtin_header.size) {
    buffer_add_text(&out->log,
                    "HIP through COMgr needs libhiprtc-builtins, which is not installed");
    return false;
  }
  const unsigned version = 100 * rocm.hip_major + rocm.hip_minor;
  for (size_t i = 0; i < COUNT_OF(recipes); i++) {
    if (version < recipes[i].first || version > recipes[i].last) continue;
    pipeline chain = pipeline_start(source, out);
    return recipes[i].compile(source, &chain);
  }
  buffer_format(&out->log,
                "kiln compiles HIP through COMgr on HIP 5.2 and 5.7 to 6.4; with %u.%u, use "
                "HIPRTC, the default",
                rocm.hip_major, rocm.hip_minor);
  return false;
}
