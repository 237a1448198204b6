// kiln-bench-pack COUNT KERNEL [TEXT]: gets so many variants from k.pack, by the name that they
// have in m.yaml or else from the source's text.
#include "kiln/kiln.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  const char *text = argv[3];
  kiln *k = kiln_open(
      KILN_OPTIONS(.manifest = text ? nullptr : "m.yaml", .packs = KILN_LIST("k.pack")), nullptr);
  for (long i = strtol(argv[1], nullptr, 10); i > 0; i--) {
    char param[32];
    snprintf(param, sizeof param, "BLOCK=%ld", i);
    const kiln_code *code = kiln_compile(
        k,
        KILN_REQUEST(.kernel = text ? nullptr : argv[2], .text = text, .name = "saxpy.hip",
                     .target = "gfx90a", .params = KILN_LIST(param)),
        nullptr);
    if (!code || code->origin != KILN_ORIGIN_PACK) return 1;
    kiln_code_free(code);
  }
  kiln_close(k);
  return 0;
}
