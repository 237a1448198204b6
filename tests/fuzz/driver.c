// libFuzzer's entry points, for the target that KILN_FUZZ names. The seed is written to the working
// directory, which is the corpus.
#include "base/file.h"
#include "base/text.h"
#include "fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const char *data, size_t size);

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv) { // NOLINT(readability-non-const-parameter)
  (void)argc, (void)argv;
  const char *name = environment_value("KILN_FUZZ");
  for (size_t i = 0; name && i < FUZZ_TARGET_COUNT; i++)
    if (text_equal(name, fuzz_targets[i].name)) chosen = &fuzz_targets[i];
  buffer seed = {};
  kiln_error *error = nullptr;
  if (chosen) chosen->seed(&seed);
  if (!chosen || !file_write("seed", buffer_bytes(&seed), &error)) abort();
  buffer_free(&seed);
  return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char *copy = calloc(size + 1, 1);
  if (copy) chosen->run((bytes){memcpy(copy, data, size), size});
  free(copy);
  return 0;
}
