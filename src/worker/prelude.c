#include "worker/prelude.h"

#include "worker/bitstream.h"
#include "worker/compilers.h"
#include "worker/diagnostics.h"
#include "worker/file_view.h"
#include "worker/link.h"
#include "worker/prelude_key.h"
#include "worker/watch.h"

#include <unistd.h>

#define NEW_FILE ".prelude"

// Each is a file of 3 to 15 MB in the worker's folder.
enum { HELD_LIMIT = 16 };

// A prelude's stored bytes are this, as one value of the codec, and then clang's file as another.
typedef struct origin {
  inputs read;
  macro_use macros;
} origin;

typedef struct held_prelude {
  arena memory;
  digest key;
  const char *file; // NULL if the slot is free
  origin from;
} held_prelude;

static held_prelude held[HELD_LIMIT];

static void origin_codec(codec *io, origin *value) {
  CODEC_VECTOR(io, value->read, input_codec);
  macro_use_codec(io, &value->macros);
}

bool prelude_has_key(const unit *source, const digest *key) {
  strings options = {};
  digest own;
  return prelude_key_of(source, &options, &own) && digest_equal(&own, key);
}

static held_prelude *find_held(const digest *key) {
  for (size_t i = 0; i < HELD_LIMIT; i++)
    if (held[i].file && digest_equal(&held[i].key, key)) return &held[i];
  return nullptr;
}

static void drop(held_prelude *slot) {
  if (!slot) return;
  if (slot->file) unlink(slot->file);
  arena_free(&slot->memory);
  *slot = (held_prelude){};
}

static void hold(const digest *key, bytes stored) {
  static size_t next;
  drop(find_held(key));
  held_prelude *slot = &held[next++ % HELD_LIMIT];
  drop(slot);
  bytes described, precompiled;
  codec whole = codec_reader(stored, &slot->memory);
  codec_bytes(&whole, &described);
  codec_bytes(&whole, &precompiled);
  described.data = arena_copy(&slot->memory, described.data, described.size);
  const digest_name name = digest_to_name(key);
  slot->key = *key;
  slot->file = arena_format(&slot->memory, NEW_FILE "-%s", name.text);
  codec io = codec_reader(described, &slot->memory);
  kiln_error *error = nullptr;
  if (codec_finished(&whole)) origin_codec(&io, &slot->from);
  if (!codec_finished(&io) || !file_write(slot->file, precompiled, &error)) drop(slot);
  kiln_error_clear(&error);
}

static macro_use macros_in(job *request, inputs read) {
  buffer all = {};
  kiln_error *error = nullptr;
  char real[PATH_MAX];
  EACH(each, read) {
    if (each->kind != INPUT_FILE || !job_real_path(request, each->path, real)) continue;
    file_read(real, FILE_SIZE_LIMIT, &all, &error);
    buffer_add_text(&all, "\n");
  }
  file_view_add_own_headers(&all);
  if (error || all.failed) request->memory.failed = true;
  const macro_use macros = macro_use_of(&request->memory, buffer_bytes(&all));
  kiln_error_clear(&error);
  buffer_free(&all);
  return macros;
}

// Leaves clang's file at NEW_FILE. Returns whether it can be trusted.
static bool precompile(const unit *source, strings options, origin *from) {
  job *request = source->request;
  unit blank = {
      .request = request, .standard = source->standard, .main_file = "\n", .options = options};
  // With timestamps, clang would forget the #pragma once of a header that was only touched.
  strings_add_all(&request->memory, &blank.own_options,
                  KILN_LIST("-cuid=kiln", "-Xclang", "-emit-pch", "-fpch-instantiate-templates",
                            "-Xclang", "-fmodules-embed-all-files", "-Xclang",
                            "-fno-pch-timestamp"));
  output out = {};
  watch making;
  file_texts texts;
  watch_begin(&making, request);
  file_view_divert_output(NEW_FILE);
  compile_hip(&blank, &out);
  file_view_divert_output(nullptr);
  const char *unkeepable = watch_end(&from->read, &texts);
  // A warning here would be missing from the compiles that use the prelude.
  const bool quiet = !strstr(diagnostics_finish(request, &out.log), ": warning: ");
  output_free(&out);
  from->macros = source->standard ? macros_in(request, from->read) : (macro_use){};
  return !*unkeepable && quiet && !request->memory.failed;
}

// clang lists the headers' functions as places to start looking for deferred diagnostics, and so
// reads them all back in each compile. It stores none of the headers' own, and finds the source's
// from the source's kernels.
static void keep_functions_unread(buffer *precompiled) {
  bitstream_hide_record(precompiled->data, precompiled->size, "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS");
}

void prelude_make_and_send(const unit *source) {
  strings options = {};
  digest key;
  origin from = {};
  buffer described = {}, precompiled = {}, stored = {};
  kiln_error *error = nullptr;
  const bool made = prelude_key_of(source, &options, &key) && precompile(source, options, &from) &&
                    file_read(NEW_FILE, FILE_SIZE_LIMIT, &precompiled, &error) &&
                    text_starts(buffer_text(&precompiled), "CPCH");
  unlink(NEW_FILE);
  if (made) keep_functions_unread(&precompiled);
  codec part = codec_writer(&described), whole = codec_writer(&stored);
  origin_codec(&part, &from);
  codec_bytes(&whole, &(bytes){described.data, described.size});
  codec_bytes(&whole, &(bytes){precompiled.data, precompiled.size});
  if (made && codec_finished(&part) && codec_finished(&whole)) {
    hold(&key, buffer_bytes(&stored));
    link_send(MESSAGE_PRELUDE, buffer_bytes(&stored));
  } else {
    link_send(MESSAGE_NO_PRELUDE, (bytes){});
  }
  kiln_error_clear(&error);
  buffer_free(&described);
  buffer_free(&precompiled);
  buffer_free(&stored);
}

static held_prelude *ask_library(const unit *source, message_kind question, const digest *key) {
  arena incoming = {};
  bytes body;
  drop(find_held(key));
  link_send(question, digest_bytes(key));
  const message_kind answer = link_receive(&incoming, &body);
  if (answer == MESSAGE_PRELUDE) hold(key, body);
  if (answer == MESSAGE_MAKE_PRELUDE) {
    prelude_make_and_send(source);
    link_receive(&incoming, &body);
  }
  arena_free(&incoming);
  return find_held(key);
}

// Tries this worker's, then the library's, then a new one.
static const held_prelude *find_fresh(const unit *source, const digest *key) {
  static const message_kind questions[] = {MESSAGE_WANT_PRELUDE, MESSAGE_STALE_PRELUDE};
  const held_prelude *found = find_held(key);
  for (size_t asked = 0;; asked++) {
    if (found && !prelude_suits(source, &found->from.macros, found->from.read)) return nullptr;
    if (found && watch_adopt(found->from.read)) return found;
    if (asked == COUNT_OF(questions) || !(found = ask_library(source, questions[asked], key)))
      return nullptr;
  }
}

bool prelude_apply(unit *source) {
  arena *memory = &source->request->memory;
  strings options = {}, own = {};
  digest key;
  if (!prelude_key_of(source, &options, &key) ||
      (!source->standard && !prelude_suits(source, macro_use_of_builtin_header(), (inputs){})))
    return false;
  const held_prelude *found = find_fresh(source, &key);
  if (!found) return false;
  // clang skips the -include of the dialect's header, since the prelude records it.
  strings_add_all(memory, &own,
                  KILN_LIST("-Xclang", "-include-pch", "-Xclang", arena_text(memory, found->file),
                            "-Xclang", "-fno-validate-pch"));
  strings_add_all(memory, &own, source->own_options.items);
  source->own_options = own;
  return true;
}
