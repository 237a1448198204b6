#include "worker/metadata.h"

#include "worker/comgr_data.h"
#include "worker/symbols.h"

#include <stdlib.h>
#include <string.h>

// COMgr gives every scalar as text.
static const char *text_of(arena *memory, comgr_handle node) {
  size_t size = 0;
  char *text = comgr.get_metadata_string(node, &size, nullptr) == 0 ? arena_alloc(memory, size + 1)
                                                                    : nullptr;
  if (text) comgr.get_metadata_string(node, &size, text);
  return text ? text : "";
}

// A missing one reads as "".
static const char *text_at(arena *memory, comgr_handle map, const char *key) {
  comgr_handle node;
  if (comgr.metadata_lookup(map, key, &node) != 0) return "";
  const char *text = text_of(memory, node);
  comgr.destroy_metadata(node);
  return text;
}

static uint32_t number_at(arena *memory, comgr_handle map, const char *key) {
  return (uint32_t)strtoul(text_at(memory, map, key), nullptr, 0);
}

static void visit_list_at(arena *memory, comgr_handle map, const char *key,
                          void (*visit)(arena *, comgr_handle item, void *out), void *out) {
  comgr_handle list, item;
  size_t count = 0;
  if (comgr.metadata_lookup(map, key, &list) != 0) return;
  comgr.get_metadata_list_size(list, &count);
  for (size_t i = 0; i < count && comgr.index_list_metadata(list, i, &item) == 0; i++) {
    visit(memory, item, out);
    comgr.destroy_metadata(item);
  }
  comgr.destroy_metadata(list);
}

static toolchain_processor read_processor(arena *memory, const char *isa) {
  toolchain_processor processor = {.name = isa + strlen(COMGR_ISA_PREFIX)};
  comgr_handle root, features;
  if (comgr.get_isa_metadata(isa, &root) != 0) return processor;
  if (comgr.metadata_lookup(root, "Features", &features) == 0) {
    for (size_t i = 0; i < FEATURE_COUNT; i++)
      processor.has_feature[i] = *text_at(memory, features, target_feature_names[i]) != '\0';
    comgr.destroy_metadata(features);
  }
  comgr.destroy_metadata(root);
  return processor;
}

void metadata_read_processors(arena *memory, toolchain *tools) {
  size_t count = 0;
  const char *isa = nullptr;
  comgr.get_isa_count(&count);
  for (size_t i = 0; i < count && comgr.get_isa_name(i, &isa) == 0; i++)
    if (text_starts(isa, COMGR_ISA_PREFIX))
      PUSH(memory, tools->processors, read_processor(memory, isa));
}

typedef VECTOR(kiln_argument) arguments;

static void read_argument(arena *memory, comgr_handle map, void *out) {
  const char *kind = text_at(memory, map, ".value_kind");
  if (text_starts(kind, "hidden_")) return;
  PUSH(memory, *(arguments *)out,
       (kiln_argument){text_at(memory, map, ".name"), kind, number_at(memory, map, ".offset"),
                       number_at(memory, map, ".size")});
}

static void read_extent(arena *memory, comgr_handle node, void *out) {
  uint32_t *extents = out;
  memmove(extents, extents + 1, 2 * sizeof *extents);
  extents[2] = (uint32_t)strtoul(text_of(memory, node), nullptr, 0);
}

static void read_kernel(arena *memory, comgr_handle map, void *out) {
  arguments args = {};
  visit_list_at(memory, map, ".args", read_argument, &args);
  const char *symbol = text_at(memory, map, ".name");
  kiln_metadata kernel = {.name = symbols_source_name(memory, symbol),
                          .symbol = symbol,
                          .wave_size = number_at(memory, map, ".wavefront_size"),
                          .max_block = number_at(memory, map, ".max_flat_workgroup_size"),
                          .vgprs = number_at(memory, map, ".vgpr_count"),
                          .agprs = number_at(memory, map, ".agpr_count"),
                          .sgprs = number_at(memory, map, ".sgpr_count"),
                          .lds = number_at(memory, map, ".group_segment_fixed_size"),
                          .scratch = number_at(memory, map, ".private_segment_fixed_size"),
                          .spills = number_at(memory, map, ".vgpr_spill_count") +
                                    number_at(memory, map, ".sgpr_spill_count"),
                          .args = args.items,
                          .arg_count = args.count,
                          .dynamic_stack = number_at(memory, map, ".uses_dynamic_stack") != 0};
  visit_list_at(memory, map, ".reqd_workgroup_size", read_extent, kernel.required_block);
  PUSH(memory, ((entry *)out)->kernels, kernel);
}

void metadata_read_kernels(arena *memory, entry *made) {
  comgr_handle code, root;
  if (comgr_data_new(comgr.DATA_KIND_EXECUTABLE, "code", made->code, &code) &&
      comgr.get_data_metadata(code, &root) == 0) {
    visit_list_at(memory, root, "amdhsa.kernels", read_kernel, made);
    comgr.destroy_metadata(root);
  }
  comgr.release_data(code);
}
