#include "worker/symbols.h"

#include "base/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>

typedef struct symbol_table {
  const Elf64_Sym *items;
  size_t count;
  const char *names;
} symbol_table;

bool symbols_are_in(bytes code) {
  return code.size >= sizeof(Elf64_Ehdr) && memcmp(code.data, ELFMAG, SELFMAG) == 0;
}

static const void *at_offset(bytes code, uint64_t offset) { return code.data + offset; }

static const Elf64_Shdr *section_at(bytes code, size_t index) {
  const Elf64_Ehdr *header = at_offset(code, 0);
  return index < header->e_shnum ? at_offset(code, header->e_shoff + index * sizeof(Elf64_Shdr))
                                 : nullptr;
}

static const Elf64_Shdr *section_of_type(bytes code, uint32_t type) {
  const Elf64_Shdr *section = nullptr;
  for (size_t i = 0; (section = section_at(code, i)) && section->sh_type != type;) i++;
  return section;
}

static symbol_table table_of_type(bytes code, uint32_t type) {
  const Elf64_Shdr *section = section_of_type(code, type);
  const Elf64_Shdr *names = section ? section_at(code, section->sh_link) : nullptr;
  if (!names) return (symbol_table){};
  return (symbol_table){at_offset(code, section->sh_offset), section->sh_size / sizeof(Elf64_Sym),
                        at_offset(code, names->sh_offset)};
}

static bool is_function(const Elf64_Sym *symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

// The linker refers to a symbol by its index, or by its address if nothing can replace it.
static const char *relocation_target(bytes code, const Elf64_Rela *relocation) {
  const symbol_table dynamic = table_of_type(code, SHT_DYNSYM),
                     all = table_of_type(code, SHT_SYMTAB);
  const size_t index = ELF64_R_SYM(relocation->r_info);
  if (index) return index < dynamic.count ? dynamic.names + dynamic.items[index].st_name : nullptr;
  EACH(symbol, all)
    if (is_function(symbol) && symbol->st_value == (uint64_t)relocation->r_addend)
      return all.names + symbol->st_name;
  return nullptr;
}

static const char *pointee_at(bytes code, uint64_t address) {
  const Elf64_Shdr *section = section_of_type(code, SHT_RELA);
  for (size_t offset = 0; section && offset < section->sh_size; offset += sizeof(Elf64_Rela)) {
    const Elf64_Rela *relocation = at_offset(code, section->sh_offset + offset);
    if (relocation->r_offset == address) return relocation_target(code, relocation);
  }
  return nullptr;
}

const char *symbols_pointee(bytes code, const char *variable, uint64_t offset) {
  const symbol_table all = table_of_type(code, SHT_SYMTAB);
  EACH(symbol, all)
    if (text_equal(all.names + symbol->st_name, variable))
      return pointee_at(code, symbol->st_value + offset);
  return nullptr;
}

bool symbols_have_undefined(bytes code) {
  const symbol_table all = table_of_type(code, SHT_DYNSYM);
  EACH(symbol, all)
    if (symbol->st_name && symbol->st_shndx == SHN_UNDEF) return true;
  return false;
}

bool symbols_have_variable(bytes code, const char *const *except) {
  const symbol_table all = table_of_type(code, SHT_SYMTAB);
  EACH(symbol, all) {
    const Elf64_Shdr *section = section_at(code, symbol->st_shndx);
    const char *name = all.names + symbol->st_name, *suffix = strrchr(name, '.');
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || !section || text_starts_any(name, except) ||
        (suffix && text_equal(suffix, ".kd")))
      continue;
    // The host can write to a __constant__ variable, which is exported for that.
    if (section->sh_flags & SHF_WRITE || ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL) return true;
  }
  return false;
}

static int by_address(const void *a, const void *b) {
  const uint64_t first = ((const function_code *)a)->address,
                 second = ((const function_code *)b)->address;
  return (first > second) - (first < second);
}

functions symbols_functions(arena *memory, bytes code) {
  const symbol_table all = table_of_type(code, SHT_SYMTAB);
  functions found = {};
  EACH(symbol, all) {
    const Elf64_Shdr *section = is_function(symbol) ? section_at(code, symbol->st_shndx) : nullptr;
    if (!section) continue;
    const uint64_t start = symbol->st_value - section->sh_addr;
    PUSH(memory, found,
         (function_code){all.names + symbol->st_name,
                         symbol->st_value,
                         symbol->st_size,
                         {at_offset(code, section->sh_offset + start), section->sh_size - start}});
  }
  if (found.count) qsort(found.items, found.count, sizeof *found.items, by_address);
  return found;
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

const char *symbols_source_name(arena *memory, const char *symbol) {
  static char *(*demangle)(const char *, char *, size_t *, int *);
  void *library = demangle ? nullptr : dlopen("libstdc++.so.6", RTLD_LAZY);
  if (library) *(void **)&demangle = dlsym(library, "__cxa_demangle");
  char *signature =
      demangle && text_starts(symbol, "_Z") ? demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  const char *name = signature ? name_in_signature(memory, arena_text(memory, signature)) : symbol;
  free(signature);
  return name;
}
