#include "worker/metadata.h"

#include "worker/comgr_data.h"

#include <stdlib.h>
#include <string.h>

// COMgr gives every scalar as text. A missing one reads as "".
static const char *text_at(arena *memory, comgr_handle map, const char *key) {
  comgr_handle node;
  size_t size = 0;
  if (comgr.metadata_lookup(map, key, &node) != 0) return "";
  char *text =
      comgr.get_metadata_string(node, &size, NULL) == 0 ? arena_alloc(memory, size + 1) : NULL;
  if (text) comgr.get_metadata_string(node, &size, text);
  comgr.destroy_metadata(node);
  return text ? text : "";
}

static uint32_t number_at(arena *memory, comgr_handle map, const char *key) {
  return (uint32_t)strtoul(text_at(memory, map, key), NULL, 0);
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
  const char *isa = NULL;
  comgr.get_isa_count(&count);
  for (size_t i = 0; i < count && comgr.get_isa_name(i, &isa) == 0; i++)
    if (text_starts(isa, COMGR_ISA_PREFIX))
      PUSH(memory, tools->processors, read_processor(memory, isa));
}

// "void ops::fill<double, 4>(double*, double)" gives "ops::fill<double, 4>".
static const char *name_in_signature(arena *memory, const char *signature) {
  if (text_starts(signature, "void ")) signature += strlen("void ");
  size_t size = strlen(signature);
  if (!size || signature[size - 1] != ')') return signature;
  int depth = 0;
  do {
    size--;
    depth += (signature[size] == ')') - (signature[size] == '(');
  } while (depth && size);
  return arena_copy(memory, signature, size);
}

static const char *source_name(arena *memory, const char *symbol) {
  if (!text_starts(symbol, "_Z")) return symbol;
  comgr_handle mangled, demangled;
  buffer signature = {0};
  const bool read =
      comgr_data_new(comgr.DATA_KIND_BYTES, "symbol", (bytes){symbol, strlen(symbol)}, &mangled) &&
      comgr.demangle_symbol_name(mangled, &demangled) == 0 &&
      comgr_data_take(demangled, &signature);
  comgr.release_data(mangled);
  const char *text = buffer_finish(&signature, memory).data;
  return read ? name_in_signature(memory, text) : symbol;
}

typedef VECTOR(kiln_argument) arguments;

static void read_argument(arena *memory, comgr_handle map, void *out) {
  const char *kind = text_at(memory, map, ".value_kind");
  if (text_starts(kind, "hidden_")) return;
  PUSH(memory, *(arguments *)out,
       (kiln_argument){text_at(memory, map, ".name"), kind, number_at(memory, map, ".offset"),
                       number_at(memory, map, ".size")});
}

static void read_kernel(arena *memory, comgr_handle map, void *out) {
  arguments args = {0};
  visit_list_at(memory, map, ".args", read_argument, &args);
  const char *symbol = text_at(memory, map, ".name");
  const kiln_metadata kernel = {.name = source_name(memory, symbol),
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
                                .arg_count = args.count};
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
