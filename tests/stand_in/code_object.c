#include "code_object.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

typedef const unsigned char *cursor;

// A MessagePack value's head: a number, a string's length, or a container's count.
typedef struct value {
  size_t number, children;
  const char *text;
  cursor next;
} value;

static value read_value(cursor at) {
  const unsigned tag = *at++;
  const bool wide_container = tag >= 0xdc && tag <= 0xdf, wide_text = tag >= 0xd9 && tag <= 0xdb;
  size_t width = 0, number = tag < 0x80   ? tag
                             : tag < 0xa0 ? tag & 0xf
                             : tag < 0xc0 ? tag & 0x1f
                                          : 0;
  if (tag >= 0xcc && tag <= 0xcf) width = 1U << (tag - 0xcc);
  if (wide_text) width = 1U << (tag - 0xd9);
  if (wide_container) width = 2U << (tag & 1);
  while (width--) number = number << 8 | *at++;
  if ((tag & 0xe0) == 0xa0 || wide_text) return (value){number, 0, (const char *)at, at + number};
  const bool map = (tag & 0xf0) == 0x80 || tag == 0xde || tag == 0xdf;
  return (value){number,
                 map                                      ? 2 * number
                 : (tag & 0xf0) == 0x90 || wide_container ? number
                                                          : 0,
                 "", at};
}

static cursor skip(cursor at) {
  const value head = read_value(at);
  at = head.next;
  for (size_t i = 0; i < head.children; i++) at = skip(at);
  return at;
}

static bool is_text(value found, const char *text) {
  return found.number == strlen(text) && strncmp(found.text, text, found.number) == 0;
}

static value member(cursor map, const char *key) {
  const value head = read_value(map);
  cursor at = head.next;
  for (size_t i = 0; i < head.number; i++, at = skip(skip(at)))
    if (is_text(read_value(at), key)) return read_value(skip(at));
  return (value){.text = ""};
}

static const Elf64_Shdr *sections(const void *image) {
  return (const void *)((cursor)image + ((const Elf64_Ehdr *)image)->e_shoff);
}

static const Elf64_Shdr *section(const void *image, unsigned type) {
  const Elf64_Shdr *found = sections(image);
  while (found->sh_type != type) found++;
  return found;
}

static cursor metadata(const void *image) {
  const Elf64_Nhdr *note = (const void *)((cursor)image + section(image, SHT_NOTE)->sh_offset);
  return (cursor)(note + 1) + ((note->n_namesz + 3) & ~3U);
}

size_t code_object_size(const void *image) {
  const Elf64_Ehdr *header = image;
  if (memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_AMDGPU) return 0;
  return header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
}

void code_object_target(const void *image, char *target, size_t room) {
  const value triple = member(metadata(image), "amdhsa.target");
  const size_t lead = strlen("amdgcn-amd-amdhsa--");
  // Hand-written assembly may not say.
  snprintf(target, room, "%.*s", triple.number > lead ? (int)(triple.number - lead) : 0,
           triple.number > lead ? triple.text + lead : "");
}

bool code_object_kernel(const void *image, const char *symbol, kernel_layout *layout) {
  const value kernels = member(metadata(image), "amdhsa.kernels");
  cursor kernel = kernels.next;
  for (size_t i = 0; i < kernels.children; i++, kernel = skip(kernel)) {
    if (!is_text(member(kernel, ".name"), symbol)) continue;
    *layout = (kernel_layout){member(kernel, ".group_segment_fixed_size").number,
                              member(kernel, ".max_flat_workgroup_size").number};
    const value args = member(kernel, ".args");
    cursor arg = args.next;
    for (size_t j = 0; j < args.children && layout->count < LAYOUT_LIMIT; j++, arg = skip(arg)) {
      if (strncmp(member(arg, ".value_kind").text, "hidden_", 7) == 0) continue;
      layout->offsets[layout->count] = member(arg, ".offset").number;
      layout->sizes[layout->count++] = member(arg, ".size").number;
    }
    return true;
  }
  return false;
}

size_t code_object_variable(const void *image, const char *symbol) {
  const Elf64_Shdr *table = section(image, SHT_DYNSYM);
  const Elf64_Sym *symbols = (const void *)((cursor)image + table->sh_offset);
  const char *names = (const char *)image + sections(image)[table->sh_link].sh_offset;
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
    if (strcmp(names + symbols[i].st_name, symbol) == 0) return symbols[i].st_size;
  return 0;
}
