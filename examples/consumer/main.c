// consumer [PACK]: gets a kernel whose sources it carries; from the pack alone, if one is given.
#include "kernel_files.h"

#include <stdio.h>

int main(int argc, char **argv) {
  kiln_error *err = NULL;
  kiln *k = kiln_open(KILN_OPTIONS(.manifest = "kernels/kernels.yaml", .files = kernel_files,
                                   .packs = KILN_LIST(argv[1]), .strict = argc > 1),
                      &err);
  const kiln_code *code =
      kiln_compile(k, KILN_REQUEST(.kernel = "scale", .target = "gfx90a"), &err);
  if (code)
    printf("%s %s\n", code->origin == KILN_ORIGIN_PACK ? "pack" : "other", code->entry->key);
  else
    fprintf(stderr, "%s\n", kiln_error_text(err));
  const int failed = err != NULL;
  kiln_code_free(code);
  kiln_error_clear(&err);
  kiln_close(k);
  return failed;
}
