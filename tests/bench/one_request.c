// kiln-bench-hit FILE TARGET [ENTRY]: the least program that takes code through the shared library.
#include <kiln/kiln.h>

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  kiln *k = kiln_open(nullptr, nullptr);
  const kiln_code *code = kiln_compile(
      k, KILN_REQUEST(.file = argv[1], .target = argv[2], .entries = KILN_LIST(argv[3])), nullptr);
  const int failed = !code;
  kiln_code_free(code);
  kiln_close(k);
  return failed;
}
