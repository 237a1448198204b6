#include "worker/prelude.h"

#include "worker/builtin_header.h"
#include "worker/compilers.h"
#include "worker/file_view.h"
#include "worker/libraries.h"
#include "worker/link.h"

#include <unistd.h>

// Each is a file of about 3 MB in the worker's folder.
enum { HELD_LIMIT = 16 };

static struct {
  digest keys[HELD_LIMIT];
  size_t count;
} held;

// Options that are known to act the same on a precompiled header as on its text. At -O0 a prelude
// reorders functions; the other exceptions make or read further files, or look at every header.
static const char *const safe_prefixes[] = {
    "--offload-arch=", "-O", "-std=", "-W", "-w", "-f", "-m", "-R", NULL};
static const char *const unsafe_prefixes[] = {
    "-O0",        "-Wp,",   "-Wsystem-headers", "-fmodule",   "-fpch",
    "-fsanitize", "-ftime", "-fprofile",        "-fcoverage", NULL};
// The built-in header includes nothing, and is read before any file that an option names.
static const char *const search_prefixes[] = {"-I", "-isystem", "-iquote", "-idirafter", NULL};

static bool is_macro_option(const char *option) {
  return text_starts_any(option, KILN_LIST("-D", "-U"));
}

static bool header_sees_a_macro(const unit *source) {
  EACH(option, source->options)
    if (is_macro_option(*option) && ((*option)[2] == '_' || builtin_header_mentions(*option + 2)))
      return true;
  return false;
}

// Gives the options that the prelude depends on. Fails if in doubt.
static bool select_options(const unit *source, strings *selected) {
  arena *memory = &source->request->memory;
  if (source->request->language != KILN_LANGUAGE_HIP || !rocm.builtin_header.size) return false;
  EACH(variable, source->request->environment)
    if (strstr(*variable, "_APPEND=")) return false;
  const bool with_macros = header_sees_a_macro(source);
  EACH_LISTED(option, source->options.items) {
    if (text_equal(*option, "-include") && option[1]) {
      option++;
    } else if (text_equal(*option, "-mllvm") && option[1]) {
      strings_add_all(memory, selected, KILN_LIST(option[0], option[1]));
      option++;
    } else if (is_macro_option(*option)) {
      // clang repeats each -D and -U after a prelude, which would undo the header's own definition.
      if (builtin_header_sets(*option + 2)) return false;
      if (with_macros) PUSH(memory, *selected, *option);
    } else if (text_starts_any(*option, safe_prefixes) &&
               !text_starts_any(*option, unsafe_prefixes)) {
      PUSH(memory, *selected, *option);
    } else if (!text_starts_any(*option, search_prefixes)) {
      return false;
    }
  }
  return !memory->failed;
}

static bool find_key(const unit *source, strings *options, digest *key) {
  if (!select_options(source, options)) return false;
  buffer described = {0};
  codec io = codec_writer(&described);
  codec_number(&io, JOB_MEANING);
  codec_number(&io, source->request->compiler);
  codec_strings(&io, options);
  codec_strings(&io, &source->request->environment);
  *key = digest_of(buffer_bytes(&described));
  const bool whole = codec_finished(&io);
  buffer_free(&described);
  return whole;
}

bool prelude_has_key(const unit *source, const digest *key) {
  strings options = {0};
  digest own;
  return find_key(source, &options, &own) && digest_equal(&own, key);
}

static const char *file_for(arena *memory, const digest *key) {
  const digest_name name = digest_to_name(key);
  return arena_format(memory, ".prelude-%s", name.text);
}

static bool is_held(const digest *key) {
  for (size_t i = 0; i < held.count && i < HELD_LIMIT; i++)
    if (digest_equal(&held.keys[i], key)) return true;
  return false;
}

static void hold(arena *memory, const digest *key) {
  if (is_held(key)) return;
  digest *slot = &held.keys[held.count % HELD_LIMIT];
  if (held.count++ >= HELD_LIMIT) unlink(file_for(memory, slot));
  *slot = *key;
}

static void precompile(job *request, strings options, const char *path) {
  unit blank = {.request = request, .main_file = "\n", .options = options};
  strings_add_all(&request->memory, &blank.own_options,
                  KILN_LIST("-cuid=kiln", "-Xclang", "-emit-pch", "-fpch-instantiate-templates",
                            "-Xclang", "-fmodules-embed-all-files"));
  output out = {0};
  file_view_divert_output(path);
  compile_hip(&blank, &out);
  file_view_divert_output(NULL);
  output_free(&out);
}

void prelude_make_and_send(const unit *source) {
  arena *memory = &source->request->memory;
  strings options = {0};
  digest key;
  buffer prelude = {0};
  kiln_error *error = NULL;
  if (find_key(source, &options, &key)) {
    if (!is_held(&key)) precompile(source->request, options, file_for(memory, &key));
    file_read(file_for(memory, &key), FILE_SIZE_LIMIT, &prelude, &error);
  }
  const bool made = !error && text_starts(buffer_text(&prelude), "CPCH");
  if (made) hold(memory, &key);
  link_send(made ? MESSAGE_PRELUDE : MESSAGE_NO_PRELUDE,
            made ? buffer_bytes(&prelude) : (bytes){0});
  kiln_error_clear(&error);
  buffer_free(&prelude);
}

static void ask_library(const unit *source, const digest *key) {
  arena *memory = &source->request->memory;
  bytes body;
  link_send(MESSAGE_WANT_PRELUDE, digest_bytes(key));
  const message_kind answer = link_receive(memory, &body);
  kiln_error *error = NULL;
  if (answer == MESSAGE_PRELUDE && file_write(file_for(memory, key), body, &error))
    hold(memory, key);
  kiln_error_clear(&error);
  if (answer != MESSAGE_MAKE_PRELUDE) return;
  prelude_make_and_send(source);
  link_receive(memory, &body);
}

bool prelude_apply(unit *source) {
  arena *memory = &source->request->memory;
  strings options = {0}, own = {0};
  digest key;
  if (!find_key(source, &options, &key)) return false;
  if (!is_held(&key)) ask_library(source, &key);
  if (!is_held(&key)) return false;
  // clang skips HIPRTC's -include of the built-in header, since the prelude records it.
  strings_add_all(memory, &own,
                  KILN_LIST("-Xclang", "-include-pch", "-Xclang", file_for(memory, &key), "-Xclang",
                            "-fno-validate-pch"));
  strings_add_all(memory, &own, source->own_options.items);
  source->own_options = own;
  return true;
}
