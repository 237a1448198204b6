#include "worker/nvrtc.h"

#include "worker/compilers.h"
#include "worker/ptx.h"

#include <stdlib.h>

const char nvrtc_hip_names[] = "#define __HIP_PLATFORM_NVIDIA__ 1\n"
                               "#define __HIPCC_RTC__ 1\n"
                               "#define __shfl(...) __shfl_sync(~0u, __VA_ARGS__)\n"
                               "#define __shfl_up(...) __shfl_up_sync(~0u, __VA_ARGS__)\n"
                               "#define __shfl_down(...) __shfl_down_sync(~0u, __VA_ARGS__)\n"
                               "#define __shfl_xor(...) __shfl_xor_sync(~0u, __VA_ARGS__)\n"
                               "#define __ballot(...) __ballot_sync(~0u, __VA_ARGS__)\n"
                               "#define __any(...) __any_sync(~0u, __VA_ARGS__)\n"
                               "#define __all(...) __all_sync(~0u, __VA_ARGS__)\n";

// Its failed assertion prints "K=<KERNEL, IS_POINTER...>".
static const char probe[] =
    "template <class> struct kiln_pointer { enum { is = 0 }; };\n"
    "template <class T> struct kiln_pointer<T *> { enum { is = 1 }; };\n"
    "template <int... K> struct kiln_kinds { static_assert(sizeof...(K) == 0, \"\"); };\n"
    "template <int I, class... A> __device__ kiln_kinds<I, kiln_pointer<A>::is...> kiln_of(void "
    "(*)(A...));\n";

static bool has_unknown_argument(const kiln_metadata *kernel) {
  for (size_t i = 0; i < kernel->arg_count; i++)
    if (text_equal(kernel->args[i].kind, "unknown")) return true;
  return false;
}

static void read_probe(const char *log, entry *made) {
  for (char *at = (char *)log; (at = strstr(at, "[with K=<"));) {
    const size_t index = strtoul(at + strlen("[with K=<"), &at, 10);
    const kiln_metadata *kernel =
        index < made->kernels.count ? &made->kernels.items[index] : nullptr;
    for (size_t i = 0; kernel && i < kernel->arg_count && *at == ','; i++)
      ((kiln_argument *)kernel->args)[i].kind =
          strtol(at + 1, &at, 10) ? "global_buffer" : "by_value";
  }
}

// PTX for most targets does not tell a pointer from a 64-bit integer, so the front end is asked. A
// kernel that cannot be named, such as an overloaded one, keeps its unknown arguments.
static void find_pointers(const unit *source, entry *made) {
  buffer text = {};
  EACH(kernel, made->kernels) {
    if (!has_unknown_argument(kernel)) continue;
    if (!text.size) buffer_format(&text, "%s%s", source->main_file, probe);
    buffer_format(&text, "static_assert(sizeof(kiln_of<%td>(&%s)), \"\");\n",
                  kernel - made->kernels.items, kernel->name);
  }
  unit asking = *source;
  asking.main_file = buffer_finish(&text, &source->request->memory).data;
  if (!*asking.main_file) return;
  output answer = {};
  hiprtc_compile(&asking, &answer);
  read_probe(buffer_text(&answer.log), made);
  output_free(&answer);
}

bool nvrtc_compile(const unit *source, output *out, entry *made) {
  if (!hiprtc_compile(source, out)) return false;
  ptx_read_kernels(&source->request->memory, buffer_text(&out->ptx), buffer_text(&out->log), made);

  find_pointers(source, made);
  return true;
}

bool nvrtc_may_use_clock(bytes text) {
  EACH_LISTED(name, KILN_LIST("__DATE__", "__TIME__", "__TIMESTAMP__"))
    if (text.size && memmem(text.data, text.size, *name, strlen(*name))) return true;
  return false;
}
