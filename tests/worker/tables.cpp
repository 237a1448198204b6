// Compiles only if kiln's tables agree with the toolchain's real headers. test_tables.c compiles
// it.
#include "worker/comgr_api.h"
#include "worker/hiprtc_api.h"

#include <type_traits>

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif

// Parameters agree if they are passed alike.
template <class Ours, class Theirs>
constexpr bool
    alike = sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;

template <class... Ours, class Result, class... Theirs>
constexpr bool agrees(void (* /*ours*/)(Ours...), Result (* /*theirs*/)(Theirs...)) {
  return (alike<Ours, Theirs> && ...);
}

#define CHECK_COMGR(name, ...)                                                                     \
  static_assert(agrees(static_cast<void (*)(__VA_ARGS__)>(nullptr), amd_comgr_##name), #name);
COMGR_FUNCTIONS(CHECK_COMGR)

// Actions that a version lacks, and that kiln does not use there.
#define COMGR_VERSION (100 * AMD_COMGR_INTERFACE_VERSION_MAJOR + AMD_COMGR_INTERFACE_VERSION_MINOR)
#if COMGR_VERSION < 207
#define AMD_COMGR_ACTION_COMPILE_SOURCE_TO_RELOCATABLE 16
#else
#define AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES (COMGR_VERSION < 300 ? 3 : -1)
#endif

constexpr int for_this_version(int in_2, int in_3) { return COMGR_VERSION < 300 ? in_2 : in_3; }
#define CHECK_CONSTANT(name, ...)                                                                  \
  static_assert(AMD_COMGR_##name == for_this_version(__VA_ARGS__), #name);
COMGR_CONSTANTS(CHECK_CONSTANT)

// conda-forge's ROCm has no HIP headers.
#ifdef WITH_HIPRTC_HEADER
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define __HIP_PLATFORM_AMD__
#include <hip/hiprtc.h>
#define CHECK_HIPRTC(name, ...)                                                                    \
  static_assert(agrees(static_cast<void (*)(__VA_ARGS__)>(nullptr), hiprtc##name), #name);
HIPRTC_FUNCTIONS(CHECK_HIPRTC)
#endif
