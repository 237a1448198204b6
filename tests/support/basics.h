// What the tests and the benchmark share. A failure here ends the process.
#pragma once

#include "kiln/kiln.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/types.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof(typeof(*(array)))))
// Declares `item` as a pointer to each of the texts in turn.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define EACH_TEXT(item, ...) for (const char *const *item = KILN_LIST(__VA_ARGS__); *item; item++)
#define SOURCE_PATH(path) (KILN_SOURCE_DIR "/" path)

[[noreturn]] void give_up(const char *what);
#define require(condition, what) ((condition) ? (void)0 : give_up(what))
// What these return lasts until the process ends.
[[gnu::format(printf, 1, 2)]] char *format(const char *pattern, ...);
char *read_file(const char *path, size_t *size);
// Of two lists, either of which may be NULL.
const char *const *concatenated(const char *const *first, const char *const *second);

// Makes the folders above the file too.
void write_file(const char *path, const char *text);
// A new folder under TMPDIR.
const char *make_temporary_folder(void);
void remove_folder(const char *path);
double seconds_now(void);
// Sorts them.
double median(double *seconds, int count);

// Starts a program found on PATH. -1 leaves a standard descriptor as it is.
pid_t start_program(const char *const *arguments, int in, int out, int err);
// The exit status, or 128 plus the signal. `usage` may be NULL.
int wait_for_program(pid_t pid, struct rusage *usage);

typedef struct outcome {
  int status;
  const char *out, *err;
} outcome;

outcome run_program(const char *const *arguments);
#define RUN(...) run_program(KILN_LIST(__VA_ARGS__))
