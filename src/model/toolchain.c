#include "model/toolchain.h"

const toolchain no_toolchain = {};

static void codec_library(codec *io, toolchain_library *value) {
  codec_text(io, &value->path);
  CODEC_NUMBER(io, value->stamp.device);
  CODEC_NUMBER(io, value->stamp.inode);
  CODEC_NUMBER(io, value->stamp.size);
  CODEC_NUMBER(io, value->stamp.modified_ns);
  CODEC_NUMBER(io, value->stamp.changed_ns);
}

static void codec_processor(codec *io, toolchain_processor *value) {
  codec_text(io, &value->name);
  for (size_t i = 0; i < FEATURE_COUNT; i++) CODEC_NUMBER(io, value->has_feature[i]);
}

void toolchain_codec(codec *io, toolchain *value) {
  codec_text(io, &value->hip_version);
  codec_text(io, &value->comgr_version);
  CODEC_VECTOR(io, value->libraries, codec_library);
  CODEC_VECTOR(io, value->processors, codec_processor);
  codec_digest(io, &value->identity);
}

toolchain *toolchain_from_record(arena *memory, bytes record) {
  toolchain *tools = arena_alloc(memory, sizeof *tools);
  record.data = arena_copy(memory, record.data, record.size);
  if (!tools || memory->failed) return nullptr;
  codec io = codec_reader(record, memory);
  toolchain_codec(&io, tools);
  return codec_finished(&io) ? tools : nullptr;
}

bool toolchain_is_unchanged(const toolchain *tools) {
  EACH(library, tools->libraries) {
    const file_stamp now = stamp_of(library->path);
    if (!stamp_equal(&now, &library->stamp)) return false;
  }
  return true;
}

bool toolchain_same_libraries(const toolchain *a, const toolchain *b) {
  if (a->libraries.count != b->libraries.count) return false;
  for (size_t i = 0; i < a->libraries.count; i++)
    if (!stamp_equal(&a->libraries.items[i].stamp, &b->libraries.items[i].stamp)) return false;
  return true;
}

strings toolchain_processor_names(const toolchain *tools, arena *memory) {
  strings names = {};
  EACH(processor, tools->processors) PUSH(memory, names, arena_text(memory, processor->name));
  return names;
}

static bool check_features(const toolchain_processor *processor, const target *gpu,
                           kiln_error **error) {
  for (size_t i = 0; i < FEATURE_COUNT; i++)
    if (gpu->features[i] && !processor->has_feature[i])
      return FAIL(error, KILN_ERROR_INPUT, "target '%s': %s has no %s mode; leave it out", gpu->id,
                  gpu->processor, target_feature_names[i]);
  return true;
}

bool toolchain_check_target(const toolchain *tools, const target *gpu, kiln_error **error) {
  EACH(processor, tools->processors)
    if (target_builds_on(gpu, processor->name)) return check_features(processor, gpu, error);
  arena memory = {};
  const strings names = toolchain_processor_names(tools, &memory);
  const char *name =
      gpu->platform == PLATFORM_NVIDIA
          ? arena_format(&memory, "NVRTC %s", tools->hip_version)
          : arena_format(&memory, "HIP %s with COMgr %s", tools->hip_version, tools->comgr_version);
  error_set(error, KILN_ERROR_INPUT, "unknown target '%s'; %s supports %s", gpu->processor, name,
            strings_join(&memory, names.items, ", "));
  arena_free(&memory);
  return false;
}
