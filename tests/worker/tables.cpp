// Compiles only if kiln's tables agree with the toolchain's real headers. test_tables.c compiles
// it.
#include "device/runtime_api.h"
#include "hiprtc/api.h"
#include "worker/comgr_api.h"
#include "worker/hiprtc_api.h"

#include <type_traits>

// Parameters agree if they are passed alike. CUDA has integers for device pointers.
template <class Ours, class Theirs>
constexpr bool alike = sizeof(Ours) == sizeof(Theirs) &&
                       std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;

template <class... Ours, class Result, class... Theirs>
constexpr bool agrees(void (* /*ours*/)(Ours...), Result (* /*theirs*/)(Theirs...)) {
  return (alike<Ours, Theirs> && ...);
}

#define CHECK(name, ...)                                                                           \
  static_assert(agrees(static_cast<void (*)(__VA_ARGS__)>(nullptr), name), #name);

#ifdef WITH_CUDA_HEADERS
#include <cuda.h>
#include <nvrtc.h>

#define CHECK_SHARED(name, in_nvrtc, ...) CHECK(nvrtc##in_nvrtc, __VA_ARGS__)
#define CHECK_NVRTC(name, ...) CHECK(nvrtc##name, __VA_ARGS__)
#define CHECK_DRIVER(name, hip, cuda, ...) CHECK(cuda, __VA_ARGS__)
#define CHECK_VALUE(name, hip, in_hip, cuda, in_cuda) static_assert((cuda) == (in_cuda), #cuda);
HIPRTC_FUNCTIONS(CHECK_SHARED)
NVRTC_FUNCTIONS(CHECK_NVRTC)
RUNTIME_FUNCTIONS(CHECK_DRIVER)
RUNTIME_LATER_FUNCTIONS(CHECK_DRIVER)
CUDA_FUNCTIONS(CHECK)
RUNTIME_CONSTANTS(CHECK_VALUE)
static_assert(+CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR == CUDA_CAPABILITY_MAJOR &&
              +CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR == CUDA_CAPABILITY_MINOR);
static_assert(+CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK == CUDA_FUNCTION_MAX_THREADS &&
              +CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES == CUDA_FUNCTION_MAX_DYNAMIC_SHARED);
#else

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif

#define CHECK_COMGR(name, ...) CHECK(amd_comgr_##name, __VA_ARGS__)
COMGR_FUNCTIONS(CHECK_COMGR)

// Actions that a version lacks, and that kiln does not use there.
#define COMGR_VERSION (100 * AMD_COMGR_INTERFACE_VERSION_MAJOR + AMD_COMGR_INTERFACE_VERSION_MINOR)
#if COMGR_VERSION < 207
#define AMD_COMGR_ACTION_COMPILE_SOURCE_TO_RELOCATABLE 16
#else
#define AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES (COMGR_VERSION < 300 ? 3 : -1)
#endif

#if COMGR_VERSION >= 300
COMGR_LATER_FUNCTIONS(CHECK_COMGR)
#endif

constexpr int for_this_version(int in_2, int in_3) { return COMGR_VERSION < 300 ? in_2 : in_3; }
#define CHECK_CONSTANT(name, ...)                                                                  \
  static_assert(AMD_COMGR_##name == for_this_version(__VA_ARGS__), #name);
COMGR_CONSTANTS(CHECK_CONSTANT)

#endif

// conda-forge's ROCm has no HIP headers.
#ifdef WITH_HIP_HEADERS
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#define CHECK_HIPRTC(name, in_nvrtc, ...) CHECK(hiprtc##name, __VA_ARGS__)
#define CHECK_RUNTIME(name, hip, cuda, ...) CHECK(hip, __VA_ARGS__)
#define CHECK_VALUE(name, hip, in_hip, cuda, in_cuda) static_assert((hip) == (in_hip), #hip);
// C++ has templates of this name too.
#define hipMalloc static_cast<hipError_t (*)(void **, size_t)>(hipMalloc)
HIPRTC_FUNCTIONS(CHECK_HIPRTC)
#define CHECK_DROP_IN(result, name, ...) CHECK(hiprtc##name, __VA_ARGS__)
#define CHECK_RESULT(name, value) static_assert(HIPRTC_##name == (value), #name);
DROP_IN_FUNCTIONS(CHECK_DROP_IN)
DROP_IN_RESULTS(CHECK_RESULT)
RUNTIME_FUNCTIONS(CHECK_RUNTIME)
HIP_FUNCTIONS(CHECK)
RUNTIME_CONSTANTS(CHECK_VALUE)
static_assert(+hipMemcpyDefault == HIP_COPY_ANY_DIRECTION);
#if HIP_VERSION_MAJOR >= 6
RUNTIME_LATER_FUNCTIONS(CHECK_RUNTIME)
DROP_IN_LATER_FUNCTIONS(CHECK_DROP_IN)
#else
static_assert(sizeof(hipDeviceProp_t) == HIP_PROPERTIES_SIZE &&
              offsetof(hipDeviceProp_t, gcnArchName) == HIP_PROPERTIES_TARGET_AT);
#endif
#endif
