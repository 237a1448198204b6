#include "model/entry.h"

#include <time.h>

size_t input_twin(const job *request, const char *path, const file_stamp *stamps, size_t index) {
  if (job_is_source(request, path)) return TWIN_SOURCE;
  for (size_t i = 0; i < index; i++)
    if (stamp_same_file(&stamps[i], &stamps[index])) return TWIN_FIRST_INPUT + i;
  return TWIN_NONE;
}

bool input_is_users(const input *read) {
  return read->kind == INPUT_FILE && text_starts(read->path, ALIAS_PREFIX);
}

bool input_equal(const input *a, const input *b) {
  return a->kind == b->kind && a->twin == b->twin && digest_equal(&a->content, &b->content);
}

entry *entry_retain(entry *shared) {
  shared->references++;
  return shared;
}

void entry_release(entry *shared) {
  if (shared && --shared->references == 0) arena_free(&shared->memory);
}

void input_codec(codec *io, input *value) {
  codec_text(io, &value->path);
  CODEC_NUMBER(io, value->kind);
  if (value->kind == INPUT_FILE || value->kind == INPUT_LISTING) codec_digest(io, &value->content);
  if (value->kind == INPUT_FILE) CODEC_NUMBER(io, value->twin);
}

static void codec_argument(codec *io, kiln_argument *value) {
  codec_text(io, &value->name);
  codec_text(io, &value->kind);
  CODEC_NUMBER(io, value->offset);
  CODEC_NUMBER(io, value->size);
}

static void codec_kernel(codec *io, kiln_metadata *value) {
  codec_text(io, &value->name);
  codec_text(io, &value->symbol);
  uint32_t *const numbers[] = {&value->wave_size,
                               &value->max_block,
                               &value->vgprs,
                               &value->agprs,
                               &value->sgprs,
                               &value->lds,
                               &value->scratch,
                               &value->spills,
                               &value->required_block[0],
                               &value->required_block[1],
                               &value->required_block[2]};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) CODEC_NUMBER(io, *numbers[i]);
  VECTOR(kiln_argument) args = {(kiln_argument *)value->args, value->arg_count};
  CODEC_VECTOR(io, args, codec_argument);
  if (io->out) return;
  value->args = args.items;
  value->arg_count = args.count;
}

void entry_codec_record(codec *io, entry *value) {
  CODEC_VECTOR(io, value->inputs, input_codec);
  codec_text(io, &value->log);
  codec_strings(io, &value->options);
  CODEC_VECTOR(io, value->kernels, codec_kernel);
  codec_strings(io, &value->instance_symbols);
  CODEC_NUMBER(io, value->calls);
  // Records of schema version 1 end here.
  if (!io->out && !io->in.size) return;
  EACH(kernel, value->kernels) CODEC_NUMBER(io, kernel->dynamic_stack);
  if (io->out ? value->asked.wave || value->asked.cu_mode : io->in.size != 0)
    asked_modes_codec(io, &value->asked);
}

bytes entry_encode_record(entry *value, arena *memory) {
  buffer record = {};
  codec io = codec_writer(&record);
  entry_codec_record(&io, value);
  return buffer_finish(&record, memory);
}

entry *entry_from_record(bytes record) {
  entry *made = arena_new_owner(sizeof *made);
  if (!made) return nullptr;
  atomic_init(&made->references, 1);
  made->record = (bytes){arena_copy(&made->memory, record.data, record.size), record.size};
  codec io = codec_reader(made->record, &made->memory);
  if (!made->memory.failed) entry_codec_record(&io, made);
  if (codec_finished(&io)) return made;
  entry_release(made);
  return nullptr;
}

entry *entry_with_code(bytes record, bytes code) {
  entry *made = entry_from_record(record);
  if (made) made->code = (bytes){arena_copy(&made->memory, code.data, code.size), code.size};
  if (made && !made->memory.failed) return made;
  entry_release(made);
  return nullptr;
}

kiln_dialect entry_dialect(const entry *made) {
  if (strings_have(made->options, STANDARD_ALIAS)) return KILN_DIALECT_STANDARD;
  EACH(option, made->options)
    if (text_starts_any(*option, KILN_LIST("--offload-arch=", "--gpu-architecture=")))
      return KILN_DIALECT_HIPRTC;
  return KILN_DIALECT_DEFAULT;
}

digest entry_job_key(const job *request, const digest *toolchain) {
  return digest_of_pair(toolchain, digest_bytes(&request->hash));
}

digest_name entry_key(entry *made, const digest *job_key) {
  buffer listed = {};
  codec io = codec_writer(&listed);
  CODEC_VECTOR(&io, made->inputs, input_codec);
  const digest key = digest_of_pair(job_key, buffer_bytes(&listed));
  if (!codec_finished(&io)) made->memory.failed = true;
  buffer_free(&listed);
  return digest_to_name(&key);
}

bool entry_summarise(entry *made, const job *request, const digest *toolchain, double seconds,
                     kiln_error **error) {
  arena *memory = &made->memory;
  const digest job_key = entry_job_key(request, toolchain);
  const strings params = strings_copy(memory, request->params);
  const digest_name key_name = entry_key(made, &job_key),
                    toolchain_name = digest_to_name(toolchain);
  made->summary = (kiln_entry){.key = arena_text(memory, key_name.text),
                               .kernel = arena_text(memory, request->kernel),
                               .target = arena_text(memory, request->target.id),
                               .params = strings_list(params),
                               .toolchain = arena_text(memory, toolchain_name.text),
                               .size = made->code.size,
                               .created = time(nullptr),
                               .used = time(nullptr),
                               .compile_seconds = seconds};
  return arena_check(memory, error);
}
