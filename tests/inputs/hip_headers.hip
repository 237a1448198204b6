#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>

extern "C" __global__ void k(const __half2 *a, const hip_bfloat16 *b, float4 *out, int *version) {
  const cooperative_groups::thread_block block = cooperative_groups::this_thread_block();
  const unsigned i = block.thread_rank();
  const hipFloatComplex z = make_hipFloatComplex(__low2float(__hadd2(a[i], a[0])), float(b[i]));
  block.sync();
  out[i] = make_float4(hipCabsf(z), __half2float(hsqrt(__high2half(a[i]))), 0, 1);
  *version = 0x770000 + HIP_VERSION / 100000;
}
