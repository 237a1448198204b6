// raw-hiprtc LIBRARY and raw-comgr LIBRARY: a compiler with nothing of kiln's, as the reference for
// tests and the peer for the benchmark. Each line of input is SOURCE, OUTPUT, ENTRY and options,
// with tabs between; "-" stands for no output or entry. Each is answered with the seconds it took.
#pragma once

#include <stddef.h>

enum { SOURCE, OUTPUT, ENTRY, FIRST_OPTION, FIELD_LIMIT = 64 };

[[noreturn]] void give_up(const char *what);
#define require(condition, what) ((condition) ? (void)0 : give_up(what))
void find(void *library, const char *name, void *slot);

// Each program defines these. The caller frees the code.
void load(void *library);
char *compile(const char *source, const char **fields, int count, size_t *size);
