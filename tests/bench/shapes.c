// Sources of any size, for the benchmarks.
#include "bench/bench.h"

// A library of functions, of which the kernel calls a few.
static const char *write_library(const char *path, size_t size, const char *qualifier,
                                 const char *kernel) {
  FILE *file = fopen(path, "w");
  require(file != nullptr, path);
  for (int i = 0; i < 3 || ftell(file) < (long)size; i++)
    fprintf(
        file,
        "%s float step%d(float x) {\n  for (int i = 0; i < %d; i++) x = x * %d.5f + sqrt(x + i);\n"
        "  return x > %d ? exp(-x) : x;\n}\n",
        qualifier, i, i % 5 + 1, i, i);
  require(fputs(kernel, file) >= 0 && fclose(file) == 0, path);
  return path;
}

const char *write_hip_of_size(size_t size) {
  return write_library(
      format("sized-%zu.hip", size), size, "static __device__ inline",
      "__global__ void k(float *x) { x[threadIdx.x] = step0(step1(step2(*x))); }\n");
}

const char *write_opencl_of_size(size_t size) {
  return write_library(
      format("sized-%zu.cl", size), size, "static inline",
      "__kernel void k(__global float *x) { x[get_global_id(0)] = step0(step1(step2(*x))); }\n");
}

const char *write_assembly_of_size(size_t source_size, size_t code_size) {
  const char *path = format("sized-%zu-%zu.s", source_size, code_size);
  FILE *file = fopen(path, "w");
  require(file != nullptr, path);
  fputs(".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n", file);
  for (int i = 0; ftell(file) < (long)source_size; i++)
    fprintf(file, "  v_add_f32 v%d, v%d, v1\n", i % 8, i % 7);
  fprintf(file,
          "  s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr "
          "8\n.amdhsa_next_free_sgpr 8\n"
          ".amdhsa_accum_offset 8\n.end_amdhsa_kernel\n.fill %zu, 4, 0x01020304\n",
          code_size / 4);
  require(fclose(file) == 0, path);
  return path;
}

const char *write_hip_with_headers(int count) {
  const char *path = format("headers-%d/k.hip", count);
  write_file(path, "");
  FILE *file = fopen(path, "w");
  require(file != nullptr, path);
  for (int i = 0; i < count; i++) {
    char text[2200];
    snprintf(text, sizeof text,
             "#pragma once\n// %0*d\ntemplate <class U> __device__ U f%d(U x) { return x * %d; }\n",
             2000, 0, i, i);
    write_file(format("headers-%d/part%d/h%d.h", count, i % 10, i), text);
    fprintf(file, "#include \"part%d/h%d.h\"\n", i % 10, i);
  }
  require(fputs("__global__ void k(float *x) { x[threadIdx.x] = f1(*x); }\n", file) >= 0 &&
              fclose(file) == 0,
          path);
  return path;
}
