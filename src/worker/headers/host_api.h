// The common part of HIP's host API, which HIPRTC's built-in header lacks. Libraries keep host code
// beside their kernels. It has to parse, but it is never emitted, so a call takes any arguments.
#pragma once

typedef enum hipError_t {
  hipSuccess = 0,
  hipErrorInvalidValue = 1,
  hipErrorOutOfMemory = 2,
  hipErrorMemoryAllocation = 2,
  hipErrorNotInitialized = 3,
  hipErrorInvalidConfiguration = 9,
  hipErrorInvalidDeviceFunction = 98,
  hipErrorNoDevice = 100,
  hipErrorInvalidDevice = 101,
  hipErrorNotFound = 500,
  hipErrorNotReady = 600,
  hipErrorLaunchOutOfResources = 701,
  hipErrorLaunchFailure = 719,
  hipErrorNotSupported = 801,
  hipErrorUnknown = 999
} hipError_t;

typedef enum hipMemoryType {
  hipMemoryTypeUnregistered,
  hipMemoryTypeHost,
  hipMemoryTypeDevice,
  hipMemoryTypeManaged
} hipMemoryType;

typedef int hipDevice_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;

#define hipStreamDefault 0
#define hipStreamNonBlocking 1
#define hipStreamPerThread ((hipStream_t)2)
#define hipEventDefault 0
#define hipEventDisableTiming 2
#define hipHostMallocDefault 0

typedef struct hipDeviceProp_t {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor,
      maxSharedMemoryPerMultiProcessor;
  int major, minor, warpSize, multiProcessorCount, regsPerBlock, maxThreadsPerBlock,
      maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate, memoryClockRate,
      memoryBusWidth, l2CacheSize, cooperativeLaunch, managedMemory, asicRevision;
} hipDeviceProp_t;

typedef enum hipDeviceAttribute_t {
  hipDeviceAttributeMaxGridDimX = 29,
  hipDeviceAttributeMaxThreadsPerBlock = 56,
  hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
  hipDeviceAttributeMultiprocessorCount = 63,
  hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
  hipDeviceAttributeWarpSize = 87
} hipDeviceAttribute_t;

const char *hipGetErrorName(hipError_t);
const char *hipGetErrorString(hipError_t);
// clang turns <<< >>> into a call of this.
extern "C" hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);

// clang-format off
hipError_t hipInit(...), hipGetLastError(...), hipPeekAtLastError(...),
    hipGetDevice(...), hipSetDevice(...), hipGetDeviceCount(...), hipGetDeviceProperties(...),
    hipDeviceGetAttribute(...), hipDeviceSynchronize(...), hipDeviceReset(...),
    hipMalloc(...), hipMallocAsync(...), hipMallocManaged(...), hipHostMalloc(...),
    hipFree(...), hipFreeAsync(...), hipHostFree(...), hipMemGetInfo(...),
    hipMemcpy(...), hipMemcpyAsync(...), hipMemcpyWithStream(...), hipMemcpy2D(...),
    hipMemcpyHtoD(...), hipMemcpyDtoH(...), hipMemcpyDtoD(...),
    hipMemcpyToSymbol(...), hipMemcpyFromSymbol(...), hipGetSymbolAddress(...),
    hipMemset(...), hipMemsetAsync(...),
    hipStreamCreate(...), hipStreamCreateWithFlags(...), hipStreamDestroy(...),
    hipStreamSynchronize(...), hipStreamQuery(...), hipStreamWaitEvent(...),
    hipExtStreamGetCUMask(...),
    hipEventCreate(...), hipEventCreateWithFlags(...), hipEventDestroy(...), hipEventRecord(...),
    hipEventSynchronize(...), hipEventQuery(...), hipEventElapsedTime(...),
    hipLaunchKernel(...), hipLaunchCooperativeKernel(...),
    hipOccupancyMaxActiveBlocksPerMultiprocessor(...), hipOccupancyMaxPotentialBlockSize(...),
    hipCreateTextureObject(...), hipDestroyTextureObject(...);
// clang-format on
