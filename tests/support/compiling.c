#include "support/compiling.h"

#include <elf.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

enum { CODE_LIMIT = 1024, PATIENCE_STEPS = 3000, STEP_MICROSECONDS = 10000 };

static kiln *current;
static const kiln_code *codes[CODE_LIMIT];
static int code_count;

static void release_all(void) {
  kiln_close(current);
  while (code_count) kiln_code_free(codes[--code_count]);
}

void release_at_exit(void) { require(atexit(release_all) == 0, "atexit"); }

kiln *reopen(const kiln_options *options) {
  kiln_error *error = nullptr;
  kiln_close(current);
  current = kiln_open(options, &error);
  assert_no_error(error);
  return current;
}

kiln *handle(void) { return current ? current : reopen(nullptr); }

kiln_stats stats(void) {
  kiln_stats all = {.struct_size = sizeof all};
  kiln_get_stats(handle(), &all, nullptr);
  return all;
}

static const kiln_code *try_compiling(const kiln_request *request, kiln_error **error) {
  kiln_request full = *request;
  if (!full.target) full.target = "gfx90a";
  ck_assert_int_lt(code_count, CODE_LIMIT);
  const kiln_code *code = kiln_compile(handle(), &full, error);
  codes[code_count++] = code;
  return code;
}

const kiln_code *compiled(const kiln_request *request) {
  kiln_error *error = nullptr;
  const kiln_code *code = try_compiling(request, &error);
  assert_no_error(error);
  return code;
}

const char *refused(kiln_status status, const kiln_request *request) {
  kiln_error *error = nullptr;
  ck_assert_ptr_null(try_compiling(request, &error));
  const char *text = format("%s", kiln_error_text(error));
  ck_assert_msg(kiln_error_status(error) == status, "status %d: %.1500s", kiln_error_status(error),
                text);
  kiln_error_clear(&error);
  return text;
}

void identify_toolchain(void) { kiln_setup_free(kiln_get_setup(handle(), nullptr)); }

void assert_next_request_works(unsigned value) {
  ck_assert(code_has_constant(
      COMPILED(.text = STORE_VALUE, .params = KILN_LIST(format("VALUE=%u", value))), value));
}

bool same_bytes(const kiln_code *a, const kiln_code *b) {
  return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

section find_section(const void *image, const char *name) {
  const char *start = image;
  const Elf64_Ehdr *header = image;
  const Elf64_Shdr *sections = (const void *)(start + header->e_shoff);
  for (size_t i = 0; i < header->e_shnum; i++)
    if (strcmp(start + sections[header->e_shstrndx].sh_offset + sections[i].sh_name, name) == 0)
      return (section){start + sections[i].sh_offset, sections[i].sh_size};
  return (section){"", 0};
}

bool code_has_constant(const kiln_code *code, uint32_t value) {
  const section text = find_section(code->data, ".text");
  return memmem(text.data, text.size, &value, sizeof value) != nullptr;
}

void assert_same_machine_code(const void *expected, const void *actual, const char *what) {
  // Kernel descriptors lie in .rodata with the constants; the metadata is the note.
  for (const char *const *name = KILN_LIST(".text", ".rodata", ".note"); *name; name++) {
    const section a = find_section(expected, *name), b = find_section(actual, *name);
    ck_assert_msg(a.size && a.size == b.size && memcmp(a.data, b.data, a.size) == 0,
                  "%s differs for %s", *name, what);
  }
  ck_assert_uint_eq(((const Elf64_Ehdr *)expected)->e_flags, ((const Elf64_Ehdr *)actual)->e_flags);
}

static bool is_test_process(const char *process, const char *name) {
  char folder[PATH_MAX] = "", found[32] = "";
  const char *own = getenv("TMPDIR");
  if (readlink(format("%s/cwd", process), folder, sizeof folder - 1) < 0 || !own ||
      strncmp(folder, own, strlen(own)) != 0)
    return false;
  FILE *file = fopen(format("%s/comm", process), "r");
  const bool named =
      file && fgets(found, sizeof found, file) && strncmp(found, name, strlen(name)) == 0;
  if (file) fclose(file);
  return named;
}

static int scan_processes(const char *name, pid_t *first) {
  glob_t all;
  int count = 0;
  require(glob("/proc/[0-9]*", GLOB_NOSORT, nullptr, &all) == 0, "/proc");
  for (size_t i = 0; i < all.gl_pathc; i++)
    if (is_test_process(all.gl_pathv[i], name) && !count++)
      *first = (pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), nullptr, 10);
  globfree(&all);
  return count;
}

pid_t find_process(const char *name) {
  pid_t first = 0;
  scan_processes(name, &first);
  return first;
}

int count_processes(const char *name) { return scan_processes(name, &(pid_t){}); }

static bool eventually(bool (*holds)(void)) {
  for (int step = 0; step < PATIENCE_STEPS && !holds(); step++) usleep(STEP_MICROSECONDS);
  return holds();
}

static bool has_worker(void) { return find_process("kiln-keeper") && find_process("kiln-worker"); }

void wait_for_worker(void) { ck_assert(eventually(has_worker)); }

static bool is_all_gone(void) {
  return !find_process("") && !*RUN("ls", "-A", getenv("TMPDIR")).out;
}

void assert_no_worker_or_file_left(void) { ck_assert(eventually(is_all_gone)); }
