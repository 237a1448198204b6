#include <rocprim/block/block_histogram.hpp>
#include <rocprim/block/block_load.hpp>
#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_store.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>
#include <rocprim/warp/warp_sort.hpp>

constexpr unsigned threads = 128, items = 4;

extern "C" __global__ __launch_bounds__(threads) void blocks(int *data, unsigned *bins) {
  using Load = rocprim::block_load<int, threads, items, rocprim::block_load_method::block_load_transpose>;
  using Sort = rocprim::block_radix_sort<int, threads, items>;
  using Scan = rocprim::block_scan<int, threads>;
  using Histogram = rocprim::block_histogram<int, threads, items, 16>;
  __shared__ union {
    Load::storage_type load;
    Sort::storage_type sort;
    Scan::storage_type scan;
    Histogram::storage_type histogram;
  } storage;
  int mine[items];
  Load().load(data, mine, storage.load);
  __syncthreads();
  Sort().sort(mine, storage.sort);
  __syncthreads();
  Histogram().histogram(mine, bins, storage.histogram);
  __syncthreads();
  Scan().inclusive_scan(mine, mine, storage.scan);
  rocprim::block_store<int, threads, items>().store(data, mine);
}

extern "C" __global__ __launch_bounds__(32) void warps(float *data) {
  using Reduce = rocprim::warp_reduce<float, 32>;
  using Scan = rocprim::warp_scan<float, 32>;
  __shared__ Reduce::storage_type for_reduce;
  __shared__ Scan::storage_type for_scan;
  float value = data[threadIdx.x], total;
  rocprim::warp_sort<float, 32>().sort(value);
  Scan().inclusive_scan(value, value, for_scan);
  Reduce().reduce(value, total, for_reduce);
  data[threadIdx.x] = value / total;
}
