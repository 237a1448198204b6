#include "worker/opencl_library.h"

#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "worker/libraries.h"

#include <stdlib.h>
#include <unistd.h>

#define SHRUNK_FILE ".opencl-library"

// Past this many functions, the copy starts again from those of one source.
enum { KEPT_LIMIT = 2500 };

// All the overloads of one name.
typedef struct family {
  size_t size;
  bool wanted, kept;
  UT_hash_handle hh;
} family;

static struct {
  arena memory;
  family *families;
  bytes expected;
  bool written;
} library;

// The optimiser turns calls of the first kind into calls of the second.
static const char *const rewritten[] = {"pow", "powr", "pown", "rootn", "sin", "cos", nullptr};
static const char rewritten_to[] = "powr pown rootn sincos exp2 log2 sqrt rsqrt cbrt fabs ldexp";

bool opencl_library_can_shrink(void) { return llvm.ContextCreate != nullptr; }

void opencl_library_expect(bytes text) { library.expected = text; }

static family *find_family(bytes name) {
  family *found = nullptr;
  HASH_FIND(hh, library.families, name.data, name.size, found);
  return found;
}

// Empty for a function that is not overloaded, which the compiler may call of its own accord.
static bytes family_name(void *function) {
  size_t size = 0;
  const char *symbol = llvm.GetValueName2(function, &size);
  char *name = nullptr;
  const size_t length = size > 2 && text_starts(symbol, "_Z") ? strtoul(symbol + 2, &name, 10) : 0;
  return length && length < size ? (bytes){name, length} : (bytes){"", 0};
}

static void list_families(void *module) {
  for (void *each = llvm.GetFirstFunction(module); each; each = llvm.GetNextFunction(each)) {
    const bytes name = family_name(each);
    family *found = find_family(name);
    if (!found && name.size && (found = arena_alloc(&library.memory, sizeof *found))) {
      const char *key = arena_copy(&library.memory, name.data, name.size);
      if (!library.memory.failed) HASH_ADD_KEYPTR(hh, library.families, key, name.size, found);
    }
    if (found) found->size++;
  }
}

static void want_words(bytes text) {
  for (const char *at = text.data, *end = at + text.size, *next; at < end; at = next + 1) {
    for (next = at; next < end && identifier_char(*next);) next++;
    family *found = next > at ? find_family((bytes){at, (size_t)(next - at)}) : nullptr;
    if (found) found->wanted = true;
  }
}

// Returns whether the copy has to be made anew.
static bool choose_families(void) {
  for (family *each = library.families; each; each = each->hh.next) each->wanted = false;
  want_words(library.expected);
  EACH_LISTED(name, rewritten) {
    const family *found = find_family((bytes){*name, strlen(*name)});
    if (found && found->wanted) want_words((bytes){rewritten_to, sizeof rewritten_to - 1});
  }
  size_t count = 0;
  bool lacking = !library.written;
  for (family *each = library.families; each; each = each->hh.next) {
    lacking |= each->wanted && !each->kept;
    count += each->wanted || each->kept ? each->size : 0;
  }
  for (family *each = library.families; lacking && each; each = each->hh.next)
    each->kept = each->wanted || (each->kept && count <= KEPT_LIMIT);
  return lacking;
}

static bool is_asked_for(void *function) {
  const bytes name = family_name(function);
  const family *found = find_family(name);
  return !name.size || (found && found->kept);
}

// Bodies are read on demand, which running no passes on a function brings about. So in the end a
// function has uses only if a kept one leads to it.
static void keep_only_needed(void *module) {
  void *passes = llvm.CreateFunctionPassManagerForModule(module);
  for (bool first = true, grown = true; grown; first = false) {
    grown = first;
    for (void *each = llvm.GetFirstFunction(module); each; each = llvm.GetNextFunction(each)) {
      if (llvm.GetFirstBasicBlock(each) || llvm.IsDeclaration(each) ||
          !(first ? is_asked_for(each) : llvm.GetFirstUse(each) != nullptr))
        continue;
      llvm.RunFunctionPassManager(passes, each);
      grown = true;
    }
  }
  llvm.DisposePassManager(passes);
  for (void *each = llvm.GetFirstFunction(module), *next; each; each = next) {
    next = llvm.GetNextFunction(each);
    if (!llvm.GetFirstBasicBlock(each) && !llvm.GetFirstUse(each)) llvm.DeleteFunction(each);
  }
}

static bool write_module(void *module, kiln_error **error) {
  void *bitcode = llvm.WriteBitcodeToMemoryBuffer(module);
  unlink(SHRUNK_FILE);
  file_write(SHRUNK_FILE, (bytes){llvm.GetBufferStart(bitcode), llvm.GetBufferSize(bitcode)},
             error);
  llvm.DisposeMemoryBuffer(bitcode);
  return !*error;
}

static void shrink(const char *path) {
  buffer whole = {};
  kiln_error *error = nullptr;
  void *context = llvm.ContextCreate(), *module = nullptr;
  library.written = false;
  if (file_read(path, FILE_SIZE_LIMIT, &whole, &error) &&
      !llvm.GetBitcodeModuleInContext2(
          context, llvm.CreateMemoryBufferWithMemoryRange(whole.data, whole.size, path, 0),
          &module)) {
    if (!library.families) {
      list_families(module);
      choose_families();
    }
    keep_only_needed(module);
    library.written = write_module(module, &error);
  }
  llvm.ContextDispose(context);
  kiln_error_clear(&error);
  buffer_free(&whole);
}

const char *opencl_library_for(const char *path) {
  if (!library.expected.size || !text_equal(path_name(path), "opencl.bc")) return path;
  if (choose_families()) shrink(path);
  return library.written ? SHRUNK_FILE : path;
}
