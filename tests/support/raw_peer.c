#include "support/raw_peer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void give_up(const char *what) {
  fprintf(stderr, "the peer: %s\n", what);
  exit(1);
}

void find(void *library, const char *name, void *slot) {
  void *address = dlsym(library, name);
  require(address != nullptr, name);
  memcpy(slot, &address, sizeof address);
}

static char *read_source(const char *path) {
  FILE *file = fopen(path, "r");
  char *text = nullptr;
  size_t room = 0;
  require(file && getdelim(&text, &room, '\0', file) > 0, path);
  fclose(file);
  return text;
}

static double serve(const char **fields, int count) {
  char *source = read_source(fields[SOURCE]);
  size_t size = 0;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  char *answer = compile(source, fields, count, &size);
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
  require(argc == 2, "name its library");
  void *library = dlopen(argv[1], RTLD_LAZY);
  require(library != nullptr, dlerror());
  load(library);
  char line[1 << 14];
  while (fgets(line, sizeof line, stdin)) {
    const char *fields[FIELD_LIMIT];
    int count = 0;
    for (char *field = strtok(line, "\t\n"); field && count < FIELD_LIMIT;
         field = strtok(nullptr, "\t\n"))
      fields[count++] = field;
    require(count > FIRST_OPTION, "a line has too few fields");
    printf("%.6f\n", serve(fields, count));
    fflush(stdout);
  }
  // Unloading LLVM is no part of a compile.
  _Exit(0);
}
