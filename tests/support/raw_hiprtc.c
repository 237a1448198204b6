// raw-hiprtc LIBRARY: HIPRTC with nothing of kiln's, as the reference for tests and the peer for
// the benchmark. Each line of input is SOURCE, OUTPUT, ENTRY and options, with tabs between; "-"
// stands for no output or entry. Each is answered with the seconds that HIPRTC took.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SOURCE, OUTPUT, ENTRY, FIRST_OPTION, FIELD_LIMIT = 64 };

static struct {
  int (*create)(void **, const char *, const char *, int, const char **, const char **);
  int (*add_name)(void *, const char *);
  int (*compile)(void *, int, const char **);
  int (*code_size)(void *, size_t *), (*log_size)(void *, size_t *);
  int (*code)(void *, char *), (*log)(void *, char *);
  int (*destroy)(void **);
} hiprtc;

static void require(int condition, const char *what) {
  if (condition) return;
  fprintf(stderr, "raw-hiprtc: %s\n", what);
  exit(1);
}

static void find(void *library, const char *name, void *slot) {
  void *address = dlsym(library, name);
  require(address != NULL, name);
  memcpy(slot, &address, sizeof address);
}

static void load(const char *path) {
  void *library = dlopen(path, RTLD_LAZY);
  require(library != NULL, dlerror());
  find(library, "hiprtcCreateProgram", (void *)&hiprtc.create);
  find(library, "hiprtcAddNameExpression", (void *)&hiprtc.add_name);
  find(library, "hiprtcCompileProgram", (void *)&hiprtc.compile);
  find(library, "hiprtcGetCodeSize", (void *)&hiprtc.code_size);
  find(library, "hiprtcGetCode", (void *)&hiprtc.code);
  find(library, "hiprtcGetProgramLogSize", (void *)&hiprtc.log_size);
  find(library, "hiprtcGetProgramLog", (void *)&hiprtc.log);
  find(library, "hiprtcDestroyProgram", (void *)&hiprtc.destroy);
}

static char *read_source(const char *path) {
  FILE *file = fopen(path, "r");
  char *text = NULL;
  size_t room = 0;
  require(file && getdelim(&text, &room, '\0', file) > 0, path);
  fclose(file);
  return text;
}

static double compile(const char **fields, int count) {
  char *source = read_source(fields[SOURCE]);
  void *program = NULL;
  size_t size = 0;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  require(!hiprtc.create(&program, source, "source.hip", 0, NULL, NULL), "no program");
  if (strcmp(fields[ENTRY], "-") != 0) hiprtc.add_name(program, fields[ENTRY]);
  const int failed = hiprtc.compile(program, count - FIRST_OPTION, fields + FIRST_OPTION);
  (failed ? hiprtc.log_size : hiprtc.code_size)(program, &size);
  char *answer = calloc(size + 1, 1);
  require(answer != NULL, "out of memory");
  (failed ? hiprtc.log : hiprtc.code)(program, answer);
  require(!failed, answer);
  hiprtc.destroy(&program);
  clock_gettime(CLOCK_MONOTONIC, &end);
  if (strcmp(fields[OUTPUT], "-") != 0) {
    FILE *file = fopen(fields[OUTPUT], "wb");
    require(file && fwrite(answer, 1, size, file) == size && !fclose(file), fields[OUTPUT]);
  }
  free(answer);
  free(source);
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: raw-hiprtc LIBRARY");
  load(argv[1]);
  char line[1 << 14];
  while (fgets(line, sizeof line, stdin)) {
    const char *fields[FIELD_LIMIT];
    int count = 0;
    for (char *field = strtok(line, "\t\n"); field && count < FIELD_LIMIT;
         field = strtok(NULL, "\t\n"))
      fields[count++] = field;
    require(count > FIRST_OPTION, "a line has too few fields");
    printf("%.6f\n", compile(fields, count));
    fflush(stdout);
  }
  // Unloading LLVM is no part of a compile.
  _Exit(0);
}
