#include "worker/prelude_key.h"

#include "worker/libraries.h"

// Of the stored bytes; raising it leaves older preludes unused.
enum { PRELUDE_FORMAT = 3 };

// Options that are known to act the same on a precompiled header as on its text. At -O0 a prelude
// reorders functions; the other exceptions make or read further files, or look at every header.
static const char *const safe_prefixes[] = {
    "--offload-arch=", "-O", "-std=", "-W", "-w", "-f", "-m", "-R", nullptr};
static const char *const unsafe_prefixes[] = {
    "-O0",        "-Wp,",   "-Wsystem-headers", "-fmodule",   "-fpch",
    "-fsanitize", "-ftime", "-fprofile",        "-fcoverage", nullptr};
static const char *const search_prefixes[] = {"-I", "-isystem", "-iquote", "-idirafter", nullptr};

static bool is_macro_option(const char *option) {
  return text_starts_any(option, KILN_LIST("-D", "-U"));
}

static bool is_named_in_macros(strings options, const char *name) {
  EACH(option, options)
    if (macro_is_among((bytes){*option + 2, strlen(*option + 2)}, name) || strstr(*option, "##"))
      return true;
  return false;
}

// The -D and -U options that HIPRTC's header can see: by their names, or through each other.
static strings macros_seen_by_builtin_header(const unit *source) {
  strings seen = {};
  for (size_t before = SIZE_MAX; before != seen.count;) {
    before = seen.count;
    EACH(option, source->options)
      if (is_macro_option(*option) && !strings_have(seen, *option) &&
          ((*option)[2] == '_' || is_named_in_macros(seen, *option + 2) ||
           macro_is_among(macro_use_of_builtin_header()->mentioned, *option + 2)))
        PUSH(&source->request->memory, seen, *option);
  }
  return seen;
}

static bool select_options(const unit *source, strings *selected) {
  arena *memory = &source->request->memory;
  const strings seen = source->standard ? (strings){} : macros_seen_by_builtin_header(source);
  EACH_LISTED(option, source->options.items) {
    if (text_equal(*option, "-include") && option[1]) {
      option++; // that file is read after the prelude
    } else if (text_equal(*option, "-mllvm") && option[1]) {
      strings_add_all(memory, selected, KILN_LIST(option[0], option[1]));
      option++;
    } else if (is_macro_option(*option)) {
      if (source->standard ? unit_macro_goes_first(source, *option + 2)
                           : strings_have(seen, *option))
        PUSH(memory, *selected, *option);
    } else if (text_starts_any(*option, search_prefixes)) {
      // HIPRTC's built-in header includes nothing.
      if (source->standard) PUSH(memory, *selected, *option);
    } else if (text_starts_any(*option, safe_prefixes) &&
               !text_starts_any(*option, unsafe_prefixes)) {
      PUSH(memory, *selected, *option);
    } else {
      return false;
    }
  }
  return !memory->failed;
}

bool prelude_key_of(const unit *source, strings *options, digest *key) {
  const job *request = source->request;
  if (request->language != KILN_LANGUAGE_HIP || !(source->standard || rocm.builtin_header.size))
    return false;
  EACH(variable, request->environment)
    if (strstr(*variable, "_APPEND=")) return false;
  if (source->standard) *options = unit_dialect_options(source);
  if (!select_options(source, options)) return false;
  buffer described = {};
  codec io = codec_writer(&described);
  codec_number(&io, PRELUDE_FORMAT);
  codec_number(&io, JOB_MEANING);
  codec_number(&io, source->standard           ? KILN_COMPILER_DEFAULT
                    : job_is_verbatim(request) ? KILN_COMPILER_HIPRTC
                                               : request->compiler);
  codec_strings(&io, options);
  codec_strings(&io, (strings *)&request->environment);
  *key = digest_of(buffer_bytes(&described));
  const bool whole = codec_finished(&io);
  buffer_free(&described);
  return whole;
}

static bool could_shadow(const source_file *file, inputs read) {
  const size_t size = strlen(file->name);
  EACH(each, read) {
    const size_t whole = strlen(each->path);
    if (whole > size && each->path[whole - size - 1] == '/' &&
        text_equal(each->path + whole - size, file->name))
      return true;
  }
  return false;
}

static bool is_defined_again(const char *const *option) {
  const size_t size = strlen("-D") + identifier_size(*option + strlen("-D"));
  EACH_LISTED(later, option + 1)
    if (strncmp(*later, *option, size) == 0 && !identifier_char((*later)[size]) &&
        !text_equal(*later, *option))
      return true;
  return false;
}

bool prelude_suits(const unit *source, const macro_use *macros, inputs read) {
  EACH_LISTED(option, source->options.items) {
    if (!is_macro_option(*option)) continue;
    const char *name = *option + 2;
    // clang repeats each -D and -U after a prelude, which would undo the header's own definition.
    if (macro_is_among(macros->set, name) ||
        ((*option)[1] == 'U' && macro_is_among(macros->defaulted, name)))
      return false;
    // It repeats only the last of each name, and so would not warn.
    if (is_defined_again(option)) return false;
    if (source->standard && !unit_macro_goes_first(source, name) &&
        macro_is_among(macros->mentioned, name))
      return false;
  }
  EACH(header, source->request->headers)
    if (could_shadow(header, read) || could_shadow(&source->request->source, read)) return false;
  return true;
}
