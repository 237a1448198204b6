// Each kernel's symbol spells the types and overloads that this source gets.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <limits>
#include <new>
#include <stdint.h>
#include <tuple>
#include <type_traits>
#include <utility>

#if defined(__HIPCC_RTC__) || !defined(__HIP_PLATFORM_AMD__)
#error these are not the macros of an offline build
#endif

using half = short; // free, unless hip_fp16.h is included
template <class...> struct list {};
template <long long...> struct values {};

__global__ void integers(list<int8_t, uint16_t, int32_t, int64_t, uint64_t, std::intptr_t, size_t,
                              std::ptrdiff_t, std::intmax_t, int_fast16_t, std::byte>) {}

__global__ void constants(values<__cplusplus, INT_MAX, CHAR_BIT, LONG_MAX, FLT_DIG, sizeof(dim3),
                                 alignof(double4), sizeof(float3), __HIP_ARCH_HAS_WARP_SHUFFLE__>) {}

__global__ void vectors(float4, longlong2, ulong3, dim3, hipStream_t, hipError_t) {}

__device__ auto choose(float f, double d, int i, uint64_t wide, half h) {
  return list<decltype(std::sqrt(f)), decltype(std::sqrt(i)), decltype(sqrt(f)),
              decltype(std::pow(f, i)), decltype(std::abs(f)), decltype(std::abs(int64_t{})),
              decltype(std::isnan(d)), decltype(std::fma(f, f, f)), decltype(min(wide, wide)),
              decltype(max(f, f)), decltype(std::min(i, i)), decltype(__shfl(wide, 0)),
              decltype(atomicAdd(&f, f)), decltype(threadIdx.x + h)>();
}

__global__ void overloads(decltype(choose(0, 0, 0, 0, 0))) {}

extern "C" __global__ void uses(float *out, int n) {
  assert(n > 0);
  std::array<float, 3> items = {std::exp(out[0]), std::floor(out[1]), std::max(out[2], 1.f)};
  const auto [first, second] = std::make_tuple(items[0], std::make_pair(items[1], items[2]));
  if constexpr (std::is_floating_point_v<decltype(first)>)
    new (out + hipThreadIdx_x) float(first + second.first * std::numeric_limits<float>::epsilon());
}

// Host code is parsed and dropped.
hipError_t launch(float *out, hipStream_t stream) {
  const float4 on_the_host = make_float4(1, 2, 3, 4) + float4(1);
  hipLaunchKernelGGL(uses, dim3(1), dim3(64), 0, stream, out, int(on_the_host.x));
  uses<<<2, dim3(8, 8)>>>(out, 1);
  return hipGetLastError();
}
