// Compiles a template instance from text in memory. Run it twice: the second time it hits.
#include <kiln/kiln.h>
#include <stdio.h>

static const char source[] = "template <class T> __global__ void scale(T *x, int n) {\n"
                             "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "  if (i < n) x[i] *= FACTOR;\n"
                             "}\n";

int main(void) {
  kiln_error *err = NULL; // once it is set, later calls do nothing
  kiln *k = kiln_open(NULL, &err);
  const kiln_code *code =
      kiln_compile(k,
                   KILN_REQUEST(.text = source, .target = "gfx90a", .params = KILN_LIST("FACTOR=3"),
                                .entries = KILN_LIST("scale<float>")),
                   &err);
  if (code) // hipModuleLoadData takes code->data, and hipModuleGetFunction the symbol
    printf("%s: %s, %zu bytes, %s\n", code->entries[0]->name, code->entries[0]->symbol, code->size,
           code->origin == KILN_ORIGIN_COMPILED ? "compiled" : "cached");
  else
    fprintf(stderr, "%s\n", kiln_error_text(err));

  const int failed = err != NULL;
  kiln_code_free(code);
  kiln_error_clear(&err);
  kiln_close(k);
  return failed;
}
