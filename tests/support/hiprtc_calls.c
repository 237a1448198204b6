// hiprtc-calls SCRIPT LIBRARY [VERSION]: makes the HIPRTC calls that a file lists, and prints what
// each returns. It has nothing of kiln's. A line is a call and its arguments, with tabs between;
// "-" is NULL. Built with LINKED it calls what the linker bound; else it looks each function up,
// under VERSION if one is given.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIELD_LIMIT = 64, PROGRAM_LIMIT = 16, UNTOUCHED = 0x5a };
enum { LLVM_BITCODE = 100 };

#define FUNCTIONS(X)                                                                               \
  X(int, CreateProgram, void **, const char *, const char *, int, const char **, const char **)    \
  X(int, DestroyProgram, void **)                                                                  \
  X(int, AddNameExpression, void *, const char *)                                                  \
  X(int, CompileProgram, void *, int, const char **)                                               \
  X(int, GetLoweredName, void *, const char *, const char **)                                      \
  X(int, GetProgramLogSize, void *, size_t *)                                                      \
  X(int, GetProgramLog, void *, char *)                                                            \
  X(int, GetCodeSize, void *, size_t *)                                                            \
  X(int, GetCode, void *, char *)                                                                  \
  X(int, Version, int *, int *)                                                                    \
  X(const char *, GetErrorString, int)
#define LATER_FUNCTIONS(X)                                                                         \
  X(int, GetBitcodeSize, void *, size_t *)                                                         \
  X(int, GetBitcode, void *, char *)                                                               \
  X(int, LinkCreate, unsigned, int *, void **, void **)                                            \
  X(int, LinkAddData, void *, int, void *, size_t, const char *, unsigned, int *, void **)         \
  X(int, LinkComplete, void *, void **, size_t *)                                                  \
  X(int, LinkDestroy, void *)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MEMBER(type, name, ...) type (*name)(__VA_ARGS__);
#define DECLARE(type, name, ...) type hiprtc##name(__VA_ARGS__);
// NOLINTEND(bugprone-macro-parentheses)
FUNCTIONS(DECLARE)

static struct {
  FUNCTIONS(MEMBER)
  LATER_FUNCTIONS(MEMBER)
} api;
static void *programs[PROGRAM_LIMIT];

[[noreturn]] static void give_up(const char *what) {
  fprintf(stderr, "hiprtc-calls: %s\n", what);
  exit(1);
}
#define require(condition, what) ((condition) ? (void)0 : give_up(what))

static void load(const char *path, const char *version) {
#ifdef LINKED
#define BIND(type, name, ...) api.name = hiprtc##name;
  FUNCTIONS(BIND)
  (void)path, (void)version;
#else
  void *library = dlopen(path, RTLD_LAZY);
  require(library != nullptr, dlerror());
#define FIND(type, name, ...)                                                                      \
  *(void **)&api.name =                                                                            \
      version ? dlvsym(library, "hiprtc" #name, version) : dlsym(library, "hiprtc" #name);
  FUNCTIONS(FIND)
  LATER_FUNCTIONS(FIND)
#endif
}

static char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path);
  const long end = ftell(file);
  require(end >= 0 && fseek(file, 0, SEEK_SET) == 0, path);
  *size = (size_t)end;
  char *text = calloc(*size + 1, 1);
  require(text && fread(text, 1, *size, file) == *size && !fclose(file), path);
  return text;
}

static void write_file(const char *path, const void *data, size_t size) {
  FILE *file = path ? fopen(path, "wb") : nullptr;
  require(file && fwrite(data, 1, size, file) == size && !fclose(file), path);
}

static void **slot(const char *field) {
  require(field != nullptr, "a call needs its slot");
  return &programs[strtoul(field, nullptr, 10) % PROGRAM_LIMIT];
}

// SLOT NAME SOURCE [HEADER_NAME HEADER]... The texts are freed at once, as programs do.
static void create(const char **fields, int count) {
  char *texts[FIELD_LIMIT];
  const char *names[FIELD_LIMIT];
  size_t size = 0;
  int files = 0;
  for (int i = 1; i + 1 < count; i += 2, files++) {
    names[files] = fields[i];
    texts[files] = read_file(fields[i + 1], &size);
  }
  require(files > 0, "create needs a source");
  printf("%d", api.CreateProgram(slot(fields[0]), texts[0], names[0], files - 1,
                                 (const char **)texts + 1, names + 1));
  while (files) free(texts[--files]);
}

// SLOT FILE. Nothing may be written past the size that was given.
static void fetch(const char **fields, int (*get_size)(void *, size_t *),
                  int (*get)(void *, char *)) {
  size_t size = 0;
  const int sized = get_size(*slot(fields[0]), &size);
  char *data = malloc(size + 1);
  require(data != nullptr, "out of memory");
  memset(data, UNTOUCHED, size + 1);
  printf("%d %d %s", sized, get(*slot(fields[0]), data), size ? "some" : "none");
  require(data[size] == UNTOUCHED, "more was written than was announced");
  write_file(fields[1], data, size);
  free(data);
}

// OUTPUT BITCODE... for the current device.
static void link_bitcode(const char **fields, int count) {
  void *state = nullptr, *code = nullptr;
  size_t size = 0;
  printf("%d", api.LinkCreate(0, nullptr, nullptr, &state));
  for (int i = 1; i < count; i++) {
    char *bitcode = read_file(fields[i], &size);
    printf(" %d",
           api.LinkAddData(state, LLVM_BITCODE, bitcode, size, fields[i], 0, nullptr, nullptr));
    free(bitcode);
  }
  size = 0;
  printf(" %d", api.LinkComplete(state, &code, &size));
  write_file(fields[0], code ? code : "", size);
  printf(" %d", api.LinkDestroy(state));
}

// SLOT. Only those that HIPRTC survives.
static void make_invalid_calls(void *program) {
  void *made = nullptr;
  const char *text = "x";
  const int results[] = {api.CreateProgram(nullptr, text, text, 0, nullptr, nullptr),
                         api.CreateProgram(&made, text, text, -1, nullptr, nullptr),
                         api.CreateProgram(&made, text, text, 1, nullptr, &text),
                         api.CreateProgram(&made, text, text, 1, &text, nullptr),
                         api.DestroyProgram(nullptr),
                         api.DestroyProgram(&made),
                         api.AddNameExpression(program, nullptr),
                         api.AddNameExpression(program, ""),
                         api.GetLoweredName(program, nullptr, &text),
                         api.GetLoweredName(program, text, nullptr),
                         api.GetCodeSize(program, nullptr),
                         api.GetCode(program, nullptr),
                         api.GetProgramLogSize(program, nullptr),
                         api.GetProgramLog(program, nullptr),
                         api.Version(nullptr, nullptr),
                         api.GetBitcode ? api.GetBitcode(program, nullptr) : -1,
                         api.GetBitcodeSize ? api.GetBitcodeSize(program, nullptr) : -1,
                         api.LinkCreate ? api.LinkCreate(0, nullptr, nullptr, nullptr) : -1};
  for (size_t i = 0; i < sizeof results / sizeof *results; i++) printf("%d ", results[i]);
}

static void describe(void) {
  int major = 0, minor = 0;
  printf("%d", api.Version(&major, &minor));
  printf(" %d.%d", major, minor);
  for (int code = -1; code < 14; code++)
    printf(" %s", api.GetErrorString(code) ? api.GetErrorString(code) : "-");
}

typedef struct compiling {
  pthread_t thread;
  void *program;
  const char *option;
  int result;
} compiling;

static void *compile_on_thread(void *user) {
  compiling *job = user;
  job->result = api.CompileProgram(job->program, 1, &job->option);
  return nullptr;
}

// OPTION SLOT...
static void compile_at_once(const char **fields, int count) {
  compiling jobs[FIELD_LIMIT];
  for (int i = 1; i < count; i++) {
    jobs[i] = (compiling){.program = *slot(fields[i]), .option = fields[0]};
    require(!pthread_create(&jobs[i].thread, nullptr, compile_on_thread, &jobs[i]), "no thread");
  }
  for (int i = 1; i < count; i++) {
    pthread_join(jobs[i].thread, nullptr);
    printf("%d ", jobs[i].result);
  }
}

// The child goes on, and the parent ends as it does.
static void go_on_in_child(void) {
  int status = 0;
  fflush(stdout);
  if (fork() == 0) return;
  wait(&status);
  _exit(status != 0);
}

// As a daemon does. The script has been read by then, into its stream's buffer.
static void reuse_descriptors(const char *path) {
  closefrom(STDERR_FILENO + 1);
  for (int i = 0; i < FIELD_LIMIT; i++) require(open(path, O_RDWR | O_CREAT, 0600) >= 0, path);
}

static void call(const char *name, const char **fields, int count) {
  const char *lowered = "-";
  if (!strcmp(name, "create")) create(fields, count);
  if (!strcmp(name, "destroy")) printf("%d", api.DestroyProgram(slot(fields[0])));
  if (!strcmp(name, "name")) printf("%d", api.AddNameExpression(*slot(fields[0]), fields[1]));
  if (!strcmp(name, "compile"))
    printf("%d", api.CompileProgram(*slot(fields[0]), count - 1, count > 1 ? fields + 1 : nullptr));
  if (!strcmp(name, "lowered")) {
    printf("%d", api.GetLoweredName(*slot(fields[0]), fields[1], &lowered));
    printf(" %s", lowered);
  }
  if (!strcmp(name, "code")) fetch(fields, api.GetCodeSize, api.GetCode);
  if (!strcmp(name, "log")) fetch(fields, api.GetProgramLogSize, api.GetProgramLog);
  if (!strcmp(name, "bitcode") && api.GetBitcode) fetch(fields, api.GetBitcodeSize, api.GetBitcode);
  if (!strcmp(name, "link") && api.LinkCreate) link_bitcode(fields, count);
  if (!strcmp(name, "invalid")) make_invalid_calls(*slot(fields[0]));
  if (!strcmp(name, "describe")) describe();
  if (!strcmp(name, "together")) compile_at_once(fields, count);
  if (!strcmp(name, "next") && fields[0])
    printf("%s", dlsym(RTLD_NEXT, fields[0]) ? "found" : "none");
  if (!strcmp(name, "reuse")) reuse_descriptors(fields[0]);
  if (!strcmp(name, "fork")) go_on_in_child();
  if (!strcmp(name, "loaded"))
    printf("%s", dlopen(fields[0], RTLD_LAZY | RTLD_NOLOAD) ? "yes" : "no");
}

int main(int argc, char **argv) {
  FILE *script = argc >= 3 ? fopen(argv[1], "r") : nullptr;
  require(script != nullptr, "usage: hiprtc-calls SCRIPT LIBRARY [VERSION]");
  const char *runtime = getenv("HIPRTC_CALLS_RUNTIME");
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test names the library
  require(!runtime || dlopen(runtime, RTLD_LAZY), runtime);
  load(argv[2], argv[3]);
  char line[1 << 14];
  while (fgets(line, sizeof line, script)) {
    const char *fields[FIELD_LIMIT] = {"", "", ""};
    int count = 0;
    printf("%.*s => ", (int)strcspn(line, "\n"), line);
    for (char *rest = line, *field; count < FIELD_LIMIT && (field = strsep(&rest, "\t\n")) && rest;)
      fields[count++] = strcmp(field, "-") == 0 ? nullptr : field;
    require(fields[0] != nullptr, "a line needs its call");
    call(fields[0], fields + 1, count - 1);
    puts("");
    fflush(stdout);
  }
  return 0; // NOLINT(clang-analyzer-unix.Stream): "reuse" may have closed the script's descriptor
}
