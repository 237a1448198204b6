#include "worker/recovered_headers.h"

#include "worker/libraries.h"

#define LICENCE "/*\nCopyright"

static const char runtime_macros_header[] = {
#embed "headers/runtime_macros.h" suffix(, 0)
};
static const char host_api_header[] = {
#embed "headers/host_api.h" suffix(, 0)
};

// Where the parts of the preprocessed text start, in order.
enum { INTERNALS, STAND_IN_STD, VECTORS, INDICES, BFLOAT16, MACROS, MORE_STD, FILES, PART_COUNT };
static const char *const part_starts[PART_COUNT] = {
    "namespace __hip_internal {",
    "namespace std {\nusing ::size_t;",
    "namespace hip_impl {",
    "extern \"C\" __attribute__((device)) __attribute__((const)) size_t __ockl_get_local_id",
    "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Wshadow\"",
    "#define __align__",
    "#define HIP_INCLUDE_HIP_HIP_RUNTIME_H",
    LICENCE};

// Headers that hip_runtime.h does not include offline, by the guards of their files.
static const struct {
  const char *name, *guard;
} optional[] = {
    {"hip_fp16.h", "#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H"},
    {"hip_complex.h", "#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COMPLEX_H"},
    {"hip_math_constants.h", "#define AMD_HIP_MATH_CONSTANTS_H"},
    {"hip_cooperative_groups.h", "#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COOPERATIVE_GROUPS"}};

static const char *const within_runtime[] = {"channel_descriptor.h",
                                             "device_functions.h",
                                             "driver_types.h",
                                             "hip_common.h",
                                             "hip_runtime_api.h",
                                             "hip_texture_types.h",
                                             "hip_vector_types.h",
                                             "library_types.h",
                                             "math_functions.h",
                                             "surface_types.h",
                                             "texture_types.h",
                                             "amd_detail/amd_hip_vector_types.h",
                                             nullptr};

static const char *find(const char *from, const char *end, const char *text) {
  return memmem(from, (size_t)(end - from), text, strlen(text));
}

static const char *header_end(void) { return rocm.builtin_header.data + rocm.builtin_header.size; }

static bool find_parts(const char **starts) {
  const char *at = rocm.builtin_header.data;
  for (int i = 0; at && i < PART_COUNT; i++)
    at = starts[i] = find(at, header_end(), part_starts[i]);
  return at != nullptr;
}

bool recovered_headers_exist(void) {
  static const char *starts[PART_COUNT];
  static bool looked;
  if (!looked) find_parts(starts);
  looked = true;
  return starts[FILES] != nullptr;
}

static void add_part(buffer *out, const char *const *starts, int part) {
  buffer_add(out, starts[part], (size_t)(starts[part + 1] - starts[part]));
}

// HIPRTC has no host code, so its form of these types is for the device alone.
static void add_for_host_too(buffer *out, const char *const *starts, int part) {
  buffer_add_text(out, "#define device device, host\n");
  add_part(out, starts, part);
  buffer_add_text(out, "#undef device\n");
}

// The files are in the order that they need, and some include others under names that are gone.
static void add_file(buffer *out, const char *at, const char *end) {
  for (const char *next; at < end; at = next) {
    next = memchr(at, '\n', (size_t)(end - at));
    next = next ? next + 1 : end;
    const char *directive = at + strspn(at, " \t");
    const bool includes_hip = *directive == '#' && find(at, next, "include") &&
                              (find(at, next, "<hip/") || find(at, next, ".h\""));
    if (!includes_hip) buffer_add(out, at, (size_t)(next - at));
  }
}

static void sort_files(const char *at, buffer *runtime, buffer *optional_texts) {
  for (const char *next; at; at = next) {
    next = find(at + 1, header_end(), LICENCE);
    const char *end = next ? next : header_end();
    buffer *out = runtime;
    for (size_t i = 0; i < COUNT_OF(optional); i++)
      if (find(at, end, optional[i].guard)) out = &optional_texts[i];
    add_file(out, at, end);
  }
}

static void start_runtime(buffer *out, const char *const *starts) {
  EACH_LISTED(name, KILN_LIST("assert.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "cmath",
                              "cstddef", "cstdint", "functional", "iosfwd", "thread", "tuple",
                              "type_traits", "hip/hip_version.h"))
    buffer_format(out, "#include <%s>\n", *name);
  // The built-in header ends with the matching pop.
  buffer_add_text(out, "#pragma clang diagnostic push\n");
  buffer_add_text(out, runtime_macros_header);
  add_part(out, starts, INTERNALS);
  add_part(out, starts, MACROS);
  add_for_host_too(out, starts, VECTORS);
  add_part(out, starts, INDICES);
  buffer_add_text(out, host_api_header);
}

// Frees `text`.
static void write_header(const char *folder, const char *name, buffer *text, kiln_error **error) {
  arena memory = {};
  const char *path = arena_format(&memory, "%s/hip/%s", folder, name);
  // The name keeps clang from taking files of equal content for one.
  const char *whole = arena_format(
      &memory,
      "// %s\n#pragma once\n#ifndef __HIPCC_RTC__\n#include <hip/hip_runtime.h>\n%s\n#endif\n",
      name, buffer_text(text));
  if (text->failed) error_set_no_memory(error);
  if (arena_check(&memory, error) && folder_create(path_folder(&memory, path), error))
    file_write(path, (bytes){whole, strlen(whole)}, error);
  buffer_free(text);
  arena_free(&memory);
}

static void write_version(const char *folder, kiln_error **error) {
  arena memory = {};
  const char *text = arena_format(
      &memory,
      "#pragma once\n#ifndef HIP_VERSION_MAJOR\n#define HIP_VERSION_MAJOR %u\n"
      "#define HIP_VERSION_MINOR %u\n#define HIP_VERSION_PATCH %u\n#endif\n#define HIP_VERSION "
      "(HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)\n",
      rocm.hip_major, rocm.hip_minor, rocm.hip_patch);
  file_write(path_join(&memory, folder, "hip/hip_version.h"), (bytes){text, strlen(text)}, error);
  arena_free(&memory);
}

bool recovered_headers_write(const char *folder, kiln_error **error) {
  const char *starts[PART_COUNT];
  if (!find_parts(starts)) return true;
  buffer runtime = {}, bfloat16 = {}, optional_texts[COUNT_OF(optional)] = {};
  start_runtime(&runtime, starts);
  sort_files(starts[FILES], &runtime, optional_texts);
  const char *const bfloat16_bounds[] = {starts[BFLOAT16],
                                         find(starts[BFLOAT16], header_end(), "\n#define ") + 1};
  add_for_host_too(&bfloat16, bfloat16_bounds, 0);
  write_header(folder, "hip_runtime.h", &runtime, error);
  write_header(folder, "hip_bfloat16.h", &bfloat16, error);
  for (size_t i = 0; i < COUNT_OF(optional); i++)
    write_header(folder, optional[i].name, &optional_texts[i], error);
  EACH_LISTED(name, within_runtime) write_header(folder, *name, &(buffer){}, error);
  write_version(folder, error);
  return !*error;
}
