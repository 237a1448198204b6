// What kiln uses of the HIP runtime, and of the CUDA driver that HIP maps to on NVIDIA. The tests
// check each name and number against the real headers.
#pragma once

#include <stddef.h>

// X(name in the table, HIP's, CUDA's, parameters...). All return a status, where 0 is success.
#define RUNTIME_FUNCTIONS(X)                                                                       \
  X(init, hipInit, cuInit, unsigned)                                                               \
  X(count_devices, hipGetDeviceCount, cuDeviceGetCount, int *)                                     \
  X(current_device, hipGetDevice, cuCtxGetDevice, int *)                                           \
  X(device_name, hipDeviceGetName, cuDeviceGetName, char *, int, int)                              \
  X(device_attribute, hipDeviceGetAttribute, cuDeviceGetAttribute, int *, int, int)                \
  X(synchronize, hipDeviceSynchronize, cuCtxSynchronize, void)                                     \
  X(exchange_capture_mode, hipThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode,  \
    int *)                                                                                         \
  X(load_module, hipModuleLoadData, cuModuleLoadData, void **, const void *)                       \
  X(unload_module, hipModuleUnload, cuModuleUnload, void *)                                        \
  X(find_function, hipModuleGetFunction, cuModuleGetFunction, void **, void *, const char *)       \
  X(find_global, hipModuleGetGlobal, cuModuleGetGlobal_v2, void **, size_t *, void *,              \
    const char *)                                                                                  \
  X(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,                                 \
    cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, void *, int, size_t)                       \
  X(launch, hipModuleLaunchKernel, cuLaunchKernel, void *, RUNTIME_GEOMETRY, void *, void **,      \
    void **)                                                                                       \
  X(allocate, hipMalloc, cuMemAlloc_v2, void **, size_t)                                           \
  X(deallocate, hipFree, cuMemFree_v2, void *)                                                     \
  X(create_event, hipEventCreateWithFlags, cuEventCreate, void **, unsigned)                       \
  X(destroy_event, hipEventDestroy, cuEventDestroy_v2, void *)                                     \
  X(record_event, hipEventRecord, cuEventRecord, void *, void *)                                   \
  X(await_event, hipEventSynchronize, cuEventSynchronize, void *)                                  \
  X(time_events, hipEventElapsedTime, cuEventElapsedTime, float *, void *, void *)

// Likewise, but HIP has these only from 5.5 on.
#define RUNTIME_LATER_FUNCTIONS(X)                                                                 \
  X(launch_cooperative, hipModuleLaunchCooperativeKernel, cuLaunchCooperativeKernel, void *,       \
    RUNTIME_GEOMETRY, void *, void **)

// The grid, the block and the dynamic shared memory.
#define RUNTIME_GEOMETRY unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned

// X(name, parameters...), for what the two do not share. CUDA has contexts where HIP has devices.
#define HIP_FUNCTIONS(X)                                                                           \
  X(hipSetDevice, int)                                                                             \
  X(hipMemcpy, void *, const void *, size_t, int)                                                  \
  X(hipGetDeviceProperties, void *, int)
#define CUDA_FUNCTIONS(X)                                                                          \
  X(cuCtxGetCurrent, void **)                                                                      \
  X(cuCtxSetCurrent, void *)                                                                       \
  X(cuDevicePrimaryCtxRetain, void **, int)                                                        \
  X(cuMemcpy, void *, const void *, size_t)                                                        \
  X(cuFuncGetAttribute, int *, int, void *)                                                        \
  X(cuFuncSetAttribute, void *, int, int)                                                          \
  X(cuGetErrorString, int, const char **)

// X(name, HIP's, its value, CUDA's, its value). No HIP version has moved them. Y and Z follow each
// X.
#define RUNTIME_CONSTANTS(X)                                                                       \
  X(MAX_THREADS, hipDeviceAttributeMaxThreadsPerBlock, 56,                                         \
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                  \
  X(MAX_BLOCK_X, hipDeviceAttributeMaxBlockDimX, 26, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)       \
  X(MAX_GRID_X, hipDeviceAttributeMaxGridDimX, 29, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)          \
  X(MAX_SHARED, hipDeviceAttributeMaxSharedMemoryPerBlock, 74,                                     \
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                     \
  X(COMPUTE_UNITS, hipDeviceAttributeMultiprocessorCount, 63,                                      \
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                  \
  X(WAVE_SIZE, hipDeviceAttributeWarpSize, 87, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                  \
  X(COOPERATIVE, hipDeviceAttributeCooperativeLaunch, 10, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,  \
    95)                                                                                            \
  X(CAPTURE_RELAXED, hipStreamCaptureModeRelaxed, 2, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

enum {
  HIP_COPY_ANY_DIRECTION = 4,
  // The unsuffixed hipGetDeviceProperties keeps ROCm 5's layout in later versions.
  HIP_PROPERTIES_SIZE = 792,
  HIP_PROPERTIES_TARGET_AT = 396,
  CUDA_CAPABILITY_MAJOR = 75,
  CUDA_CAPABILITY_MINOR = 76,
  CUDA_FUNCTION_MAX_THREADS = 0,
  CUDA_FUNCTION_MAX_DYNAMIC_SHARED = 8
};
