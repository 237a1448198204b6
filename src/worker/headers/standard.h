// What the standard dialect reads before a source: what clang and hipcc supply offline, and HIP's
// runtime header, which sources written for HIPRTC leave out.
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#include <__clang_hip_runtime_wrapper.h>

#ifndef __KILN_BARE__

// Offline, hip_runtime.h refuses wave64 on RDNA, which HIPRTC allows. So its parts are read first,
// and then its own text without a wave size.
#if defined(__KILN_WAVE64_ON_RDNA__) && __has_include(<hip/amd_detail/amd_hip_runtime.h>)
// clang-format off
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <thread>
#include <hip/hip_version.h>
#include <hip/hip_common.h>
#include <hip/amd_detail/amd_hip_runtime.h>
// clang-format on
#pragma push_macro("__AMDGCN_WAVEFRONT_SIZE")
#undef __AMDGCN_WAVEFRONT_SIZE
#include <hip/hip_runtime.h>
#pragma pop_macro("__AMDGCN_WAVEFRONT_SIZE")
#endif

#include <hip/hip_runtime.h>
#endif
