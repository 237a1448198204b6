#include "resolve/options.h"

#include "base/file.h"

#include <unistd.h>

// Sorted, which is their order in a key.
static const char *const variables[] = {"AMD_COMGR_DRIVER_OPTIONS_APPEND=",
                                        "CPATH=",
                                        "CPLUS_INCLUDE_PATH=",
                                        "C_INCLUDE_PATH=",
                                        "GPU_ENABLE_WAVE32_MODE=",
                                        "GPU_ENABLE_WGP_MODE=",
                                        "HIPRTC_COMPILE_OPTIONS_APPEND=",
                                        "HIPRTC_LINK_OPTIONS_APPEND=",
                                        "HIP_DEVICE_LIB_PATH=",
                                        "HIP_PATH=",
                                        "LLVM_PATH=",
                                        "ROCM_PATH=",
                                        "SOURCE_DATE_EPOCH="};

static const char *const folder_options[] = {"-I", "-isystem", "-iquote", "-idirafter", nullptr};
static const char *const file_options[] = {"-include", "--include=", "-imacros", nullptr};
static const char *const other_output_options[] = {
    "-o", "-E", "-S", "-emit-llvm", "-fsyntax-only", "-fgpu-rdc", nullptr};
static const char *const target_options[] = {
    "--offload-arch", "--gpu-architecture", "--cuda-gpu-arch", "-mcpu", "-arch", nullptr};

typedef struct resolver {
  job *to;
  strings raw;
  kiln_cu_mode cu_mode;
  kiln_error **error;
} resolver;

job_root options_locate(job *to, const job_root *folder, const char *path) {
  arena *memory = &to->memory;
  const char *start = folder->path;
  if (*path != '/' && !*start) {
    if (!to->working_directory)
      to->working_directory = to->embedded.count ? EMBEDDED_ROOT : path_working_directory(memory);
    start = to->working_directory;
  }
  return (job_root){path_join(memory, start, path), path_join(memory, folder->shown, path)};
}

// Returns the new root's alias.
static const char *add_root(job *to, const job_root *folder, const char *path) {
  PUSH(&to->memory, to->roots, options_locate(to, folder, path));
  return arena_format(&to->memory, ALIAS_PREFIX "%zu", to->roots.count - 1);
}

// As a compiler does, looks where the option was written before it leaves it to the search path.
static const char *alias_forced_file(job *to, const job_root *folder, const char *path) {
  arena *memory = &to->memory;
  to->probed_files |= *path != '/';
  if (*path != '/' && !job_file_status(to, options_locate(to, folder, path).path, &(struct stat){}))
    return arena_text(memory, path);
  return path_join(memory, add_root(to, folder, path_folder(memory, path)), path_name(path));
}

// The argument of an option, joined to it or after it. Advances `at` to it.
static const char *take_argument(resolver *state, const char *const **at, const char *option) {
  const char *joined = **at + strlen(option);
  if (*joined) return joined;
  if ((*at)[1]) return *++*at;
  error_set(state->error, KILN_ERROR_INPUT, "the option %s needs an argument", option);
  return "";
}

// Options that repeat a setting become that setting, so that the later one wins and is checked.
static bool take_setting(resolver *state, const char *option) {
  if (text_equal(option, "-mwavefrontsize64"))
    state->to->wave = 64;
  else if (text_equal(option, "-mno-wavefrontsize64"))
    state->to->wave = 32;
  else if (text_equal(option, "-mcumode"))
    state->cu_mode = KILN_CU_MODE_ON;
  else if (text_equal(option, "-mno-cumode"))
    state->cu_mode = KILN_CU_MODE_OFF;
  else
    return false;
  return true;
}

static bool is_among(const char *option, const char *const *names) {
  const char *prefix = text_prefix_among(option, names);
  return prefix && text_equal(option, prefix);
}

// Puts aliases in place of its paths.
static void add_raw_option(resolver *state, const job_root *folder, const char *const **at) {
  job *to = state->to;
  arena *memory = &to->memory;
  const char *option = **at, *prefix = nullptr;
  if ((prefix = text_prefix_among(option, file_options)) && !text_equal(option, "-include-pch")) {
    PUSH(memory, state->raw, text_equal(prefix, "-imacros") ? prefix : "-include");
    PUSH(memory, state->raw, alias_forced_file(to, folder, take_argument(state, at, prefix)));
  } else if ((prefix = text_prefix_among(option, folder_options))) {
    const char *alias = add_root(to, folder, take_argument(state, at, prefix));
    PUSH(memory, state->raw, arena_format(memory, "%s%s", prefix, alias));
  } else if ((prefix = text_prefix_among(option, KILN_LIST("-D", "-U")))) {
    PUSH(memory, state->raw,
         arena_format(memory, "%s%s", prefix, take_argument(state, at, prefix)));
  } else {
    PUSH(memory, state->raw, arena_text(memory, option));
    if (is_among(option, KILN_LIST("-mllvm", "-Xclang")))
      PUSH(memory, state->raw, arena_text(memory, take_argument(state, at, option)));
  }
}

static void add_layer_option(resolver *state, const job_root *folder, const char *const **at) {
  const char *option = **at;
  if (!*option || !settings_check_option(option, state->error) || take_setting(state, option))
    return;
  if (text_starts_any(option, target_options))
    error_set(state->error, KILN_ERROR_INPUT, "give the target to kiln, not as the option %s",
              option);
  else if (is_among(option, other_output_options))
    error_set(state->error, KILN_ERROR_INPUT,
              "the compiler's option %s does not go with kiln, which returns a code object",
              option);
  else
    add_raw_option(state, folder, at);
}

static void apply_layer(resolver *state, const settings *layer) {
  job *to = state->to;
  if (layer->compiler) to->compiler = layer->compiler;
  if (layer->dialect) to->dialect = layer->dialect;
  if (layer->wave) to->wave = layer->wave;
  if (layer->early_inline) to->early_inline = layer->early_inline;
  if (layer->cu_mode) state->cu_mode = layer->cu_mode;
  for (size_t i = 0; i < MEASURE_COUNT; i++)
    if (layer->expected[i].given) to->expected[i] = layer->expected[i];
  EACH_LISTED(option, layer->options) add_layer_option(state, &layer->folder, &option);
  if (layer->wave && layer->wave != to->wave)
    error_set(state->error, KILN_ERROR_INPUT,
              "wave is %u, but the options beside it ask for wave%u", layer->wave, to->wave);
  if (layer->cu_mode && layer->cu_mode != state->cu_mode)
    error_set(state->error, KILN_ERROR_INPUT, "cu_mode and the options beside it disagree");
}

// A setting that is the target's default adds no option, so it shares the default's entry.
static void add_mode_options(resolver *state) {
  job *to = state->to;
  const bool rdna = target_is_rdna(&to->target);
  if (to->target.platform == PLATFORM_NVIDIA) {
    if (to->wave == 64)
      error_set(state->error, KILN_ERROR_INPUT, "%s has only wave32", to->target.id);
    // These are AMD's alone, and change nothing that a kernel computes.
    to->compiler = KILN_COMPILER_HIPRTC;
    to->early_inline = KILN_INLINE_NEVER;
    if (to->dialect == KILN_DIALECT_STANDARD) to->dialect = KILN_DIALECT_AUTO;
    return;
  }
  if (to->wave == 32 && !rdna)
    error_set(state->error, KILN_ERROR_INPUT, "%s has only wave64; wave32 needs gfx10 or later",
              to->target.processor);
  if (to->wave == 64 && rdna) PUSH(&to->memory, to->options, "-mwavefrontsize64");
  if (state->cu_mode == KILN_CU_MODE_ON) PUSH(&to->memory, to->options, "-mcumode");
  if (state->cu_mode == KILN_CU_MODE_OFF && rdna) PUSH(&to->memory, to->options, "-mno-cumode");
}

bool options_check_platform(const job *to, kiln_compiler asked, kiln_error **error) {
  return to->target.platform == PLATFORM_AMD ||
         (to->language == KILN_LANGUAGE_HIP && asked <= KILN_COMPILER_HIPRTC) ||
         FAIL(error, KILN_ERROR_INPUT, "for %s there is only HIP, through NVRTC%s", to->target.id,
              asked == KILN_COMPILER_VERBATIM ? ", which takes no request that was made to HIPRTC"
                                              : "");
}

bool options_resolve(job *to, target_rules rules, layers asked, kiln_error **error) {
  arena *memory = &to->memory;
  layers all = {};
  EACH(rule, rules)
    if (target_rule_matches(rule, &to->target)) PUSH(memory, all, &rule->settings);
  const size_t rule_count = all.count;
  EACH(layer, asked) PUSH(memory, all, *layer);
  // The first folder that has a header wins, so the later layers' folders go first.
  for (size_t i = all.count; i-- > 0;)
    EACH_LISTED(path, all.items[i]->include)
      PUSH(memory, to->options,
           arena_format(memory, "-I%s", add_root(to, &all.items[i]->folder, *path)));

  resolver state = {.to = to, .error = error};
  to->compiler = KILN_COMPILER_HIPRTC;
  to->dialect = KILN_DIALECT_AUTO;
  to->early_inline = KILN_INLINE_NEVER;
  for (size_t i = 0; i < rule_count; i++) apply_layer(&state, all.items[i]);
  const asked_modes by_rules = {to->wave, state.cu_mode};
  to->wave = 0;
  state.cu_mode = KILN_CU_MODE_DEFAULT;
  for (size_t i = rule_count; i < all.count; i++) apply_layer(&state, all.items[i]);
  to->asked = (asked_modes){to->wave, state.cu_mode};
  if (!to->wave) to->wave = by_rules.wave;
  if (!state.cu_mode) state.cu_mode = by_rules.cu_mode;
  if (to->language != KILN_LANGUAGE_HIP) {
    to->compiler = KILN_COMPILER_COMGR;
    to->dialect = KILN_DIALECT_AUTO;
  }
  if (to->language == KILN_LANGUAGE_ASSEMBLY) to->early_inline = KILN_INLINE_NEVER;
  add_mode_options(&state);
  strings_add_all(memory, &to->options, state.raw.items);
  return !*error;
}

bool options_resolve_verbatim(job *to, const char *const *options, kiln_error **error) {
  resolver state = {.to = to, .error = error};
  EACH_LISTED(option, options) add_raw_option(&state, &(job_root){"", ""}, &option);
  to->options = state.raw;
  return !*error;
}

static inline uint64_t letter_bit(char letter) { return UINT64_C(1) << (letter & 63); }

// Passes over most variables by their first three letters. The compiler folds each set to a
// constant.
static inline bool may_be_ours(const char *variable) {
#pragma GCC unroll 3
  for (int at = 0; at < 3; at++) {
    uint64_t letters = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT_OF(variables); i++) letters |= letter_bit(variables[i][at]);
    if (!(letters & letter_bit(variable[at]))) return false;
  }
  return true;
}

// One pass, where getenv would make one for each name: kiln_get does this before every launch.
void options_visit_environment(void (*visit)(void *user, const char *variable), void *user) {
  const char *found[COUNT_OF(variables)] = {};
  for (char **set = environ; set && *set; set++) {
    if (!may_be_ours(*set)) continue;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
      if (!found[i] && memcmp(*set, variables[i], 3) == 0 && text_starts(*set, variables[i]))
        found[i] = *set;
  }
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (found[i] && found[i][strlen(variables[i])]) visit(user, found[i]);
}

static void add_variable(void *user, const char *variable) {
  job *to = user;
  arena *memory = &to->memory;
  if (text_starts_any(variable, KILN_LIST("CPATH=", "CPLUS_INCLUDE_PATH=", "C_INCLUDE_PATH="))) {
    const char *value = strchr(variable, '=') + 1;
    const strings folders = strings_split(memory, value, ":");
    EACH(folder, folders) *folder = add_root(to, &(job_root){"", ""}, *folder);
    variable = arena_format(memory, "%.*s%s", (int)(value - variable), variable,
                            strings_join(memory, folders.items, ":"));
  }
  PUSH(memory, to->environment, arena_text(memory, variable));
}

void options_read_environment(job *to) { options_visit_environment(add_variable, to); }
