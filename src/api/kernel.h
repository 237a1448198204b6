// A kernel as the application holds it.
#pragma once

#include "base/digest.h"
#include "base/table.h"
#include "device/function.h"
#include "resolve/manifest.h"

// Compared as bytes; neither has padding.
typedef struct module_key {
  const gpu *device;
  int64_t checksum; // code that is not kept can differ under one key
  char entry[DIGEST_NAME_DIGITS];
} module_key;

typedef struct kernel_key {
  module_key module;
  const manifest_kernel *declared; // NULL for a source outside the manifest
  digest choice;                   // of the symbol and the parameters
} kernel_key;

struct kiln_kernel {
  arena memory;
  kiln *k;
  const kiln_code *code;
  function function;
  const launch_spec *spec;
  strings params;
  kiln_choice choice;
  digest_name sources; // what a tuning result holds for; of a manifest's kernel only
  scope names;
  formulas items, grid, shared; // the manifest's

  // The table's, under its lock.
  kernel_key key;
  struct module *module;
  size_t holders;
  bytes request; // that leads here without a look at any file; or empty
  UT_hash_handle hh, by_request;
  struct kiln_kernel *prev, *next;
};

// Takes the code. `declared` may be NULL.
kiln_kernel *kernel_new(kiln *k, const gpu *device, const kiln_code *code, const job *request,
                        const manifest_kernel *declared, kiln_error **error);
// Before it is loaded.
void kernel_mark_tuned(kiln_kernel *kernel, const char *size);
// Its block's threads, and how many such blocks a compute unit can run.
unsigned kernel_block_threads(const kiln_kernel *kernel);
unsigned kernel_usual_occupancy(const kiln_kernel *kernel, kiln_error **error);
// Finds it in its loaded module, and checks the manifest's word against it.
bool kernel_bind(kiln_kernel *kernel, void *module, kiln_error **error);
void kernel_free(kiln_kernel *kernel);
