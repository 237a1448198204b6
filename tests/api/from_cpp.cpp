// The header's C++ forms. test_installed.c builds this against the installed library and runs it.
#include <kiln/kiln.h>

#include <cstdio>
#include <string>
#include <vector>

int main() {
  const std::string text =
      "#include \"n.h\"\ntemplate <class V> __global__ void k(V *x) { *x = N * M; }";
  kiln_error *error = nullptr;
  kiln *k = kiln_open(KILN_OPTIONS(.workers = 2), &error);
  const kiln_code *code = kiln_compile(
      k,
      KILN_REQUEST(.text = text.c_str(), .headers = KILN_HEADERS({"n.h", "#define N 3"}),
                   .target = "gfx90a", .params = KILN_LIST(("M=" + std::to_string(2)).c_str()),
                   .entries = KILN_LIST("k<int>")),
      &error);
  std::puts(code ? code->entries[0]->symbol : kiln_error_text(error));
  kiln_code_free(code);

  const float *__restrict__ pointer = nullptr;
  const volatile short number = 0;
  if (!KILN_ARGS(pointer)->is_pointer || KILN_ARGS(pointer, number)[1].type != KILN_TYPE_INT16)
    return 1;

  std::vector<kiln_request> requests(2);
  std::vector<kiln_result> results(requests.size());
  requests[0].text = "";
  requests[0].target = "gfx90a";
  std::printf("%zu failed\n",
              kiln_compile_many(k, requests.data(), requests.size(), results.data()));
  kiln_code_free(results[0].code);
  kiln_error_clear(&results[1].error);
  kiln_error_clear(&error);
  kiln_close(k);
}
