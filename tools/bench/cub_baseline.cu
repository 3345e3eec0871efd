// Times NVIDIA CUB on the cases that `vksort bench --export FOLDER` wrote, and prints one CSV row for each.
//   nvcc -O3 -std=c++17 -arch=native cub_baseline.cu -o cub_baseline && ./cub_baseline FOLDER [SECONDS]
// Method: input restored on the device before each run, CUDA events around the sort alone, runs queued ahead of
// the GPU so that launch cost is hidden, median of the later half. Where vksort generates indices, CUB is given them.
// CUB gets the case's bit range, and the better time of plain launches and of a replayed CUDA graph counts.
// -DWHOLE_BUFFERS_ONLY leaves out chunks, blocks and segments, and their compile time.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>
#include <cuda_bf16.h>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>
#ifndef WHOLE_BUFFERS_ONLY
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#endif

using u32 = uint32_t;
using u64 = uint64_t;
constexpr size_t kScratchBytes = size_t{4} << 30;
constexpr int kRunsPerRound = 11;

// One line of cases.txt.
struct Case {
  std::string name, layout, key_type, key_file, offset_file;
  size_t keys = 0, parameter = 0, top_k = 0;
  int has_values = 0, begin_bit = 0, end_bit = 0;

  // A type's name ends with its bits.
  size_t key_bytes() const { return keys * std::stoul(key_type.substr(key_type.size() - 2)) / 8; }
};

static std::string folder;
static double seconds = 0.3;
static void *pristine_keys, *pristine_values, *keys[2], *values[2], *scratch;
static cudaStream_t stream;
static cudaEvent_t started[kRunsPerRound], stopped[kRunsPerRound];

[[noreturn]] static void fail(const std::string& message) {
  fprintf(stderr, "cub_baseline: %s\n", message.c_str());
  exit(1);
}

static void check(cudaError_t error) {
  if (error != cudaSuccess) fail(cudaGetErrorString(error));
}

static std::vector<Case> read_cases() {
  std::ifstream list(folder + "/cases.txt");
  std::vector<Case> cases;
  Case c;
  while (list >> c.name >> c.keys >> c.parameter >> c.layout >> c.key_type >> c.has_values >> c.top_k >> c.key_file >>
         c.offset_file >> c.begin_bit >> c.end_bit) {
    cases.push_back(c);
  }
  if (!list.eof()) fail("cannot read " + folder + "/cases.txt");
  return cases;
}

static void upload(const std::string& name, size_t bytes, void* target) {
  std::vector<char> host(bytes);
  std::ifstream file(folder + "/" + name, std::ios::binary);
  if (!file.read(host.data(), std::streamsize(bytes))) fail("cannot read " + name);
  check(cudaMemcpy(target, host.data(), bytes, cudaMemcpyHostToDevice));
}

static void load_keys(const Case& c) {
  static std::string loaded_file;
  static size_t loaded_bytes = 0;
  if (c.key_file == loaded_file && c.key_bytes() <= loaded_bytes) return;
  upload(c.key_file, c.key_bytes(), pristine_keys);
  loaded_file = c.key_file;
  loaded_bytes = c.key_bytes();
}

static cudaError_t copy_on_device(void* target, const void* source, size_t bytes) {
  return cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream);
}

// Keeps the GPU busy while the host queues the timed runs.
__global__ void hold(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}

template <class Sort>
static double microseconds(const Case& c, double duration, Sort sort) {
  using Clock = std::chrono::steady_clock;
  std::vector<float> ms;
  const Clock::time_point begin = Clock::now();
  // The first round also loads the kernels, so there are at least two.
  while (ms.size() < size_t{2 * kRunsPerRound} || std::chrono::duration<double>(Clock::now() - begin).count() < duration) {
    hold<<<1, 1, 0, stream>>>(5000000);
    for (int i = 0; i < kRunsPerRound; ++i) {
      if (c.has_values) check(copy_on_device(values[0], pristine_values, c.keys * 4));
      check(copy_on_device(keys[0], pristine_keys, c.key_bytes()));
      check(cudaEventRecord(started[i], stream));
      check(sort());
      check(cudaEventRecord(stopped[i], stream));
    }
    check(cudaDeviceSynchronize());
    for (int i = 0; i < kRunsPerRound; ++i) {
      float elapsed = 0;
      check(cudaEventElapsedTime(&elapsed, started[i], stopped[i]));
      ms.push_back(elapsed);
    }
  }
  const size_t half = ms.size() / 2;
  std::sort(ms.begin() + half, ms.end());
  return ms[half + half / 2] * 1e3;
}

template <class Sort>
static double microseconds_from_graph(const Case& c, double duration, Sort sort) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  check(sort());
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  const double us = microseconds(c, duration, [&] { return cudaGraphLaunch(replay, stream); });
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  return us;
}

template <class Sort>
static void report(const std::string& name, const Case& c, Sort sort) {
  double us = microseconds(c, seconds / 2, sort);
  // The segmented sort waits for the GPU half way, which a graph cannot hold.
  if (c.layout != "segments") us = std::min(us, microseconds_from_graph(c, seconds / 2, sort));
  printf("%s,%zu,%zu,%.1f,%.3f\n", name.c_str(), c.keys, c.parameter, us, c.keys / us / 1e3);
  fflush(stdout);
}

template <class Key>
static void time_whole_buffer(const Case& c) {
  report(c.name, c, [&] {
    size_t bytes = kScratchBytes;
    cub::DoubleBuffer<Key> k((Key*)keys[0], (Key*)keys[1]);
    cub::DoubleBuffer<u32> v((u32*)values[0], (u32*)values[1]);
    const int n = int(c.keys);
    if (c.has_values) return cub::DeviceRadixSort::SortPairs(scratch, bytes, k, v, n, c.begin_bit, c.end_bit, stream);
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, k, n, c.begin_bit, c.end_bit, stream);
  });
}

#ifndef WHOLE_BUFFERS_ONLY
static size_t file_bytes(const std::string& name) {
  std::ifstream file(folder + "/" + name, std::ios::binary | std::ios::ate);
  if (!file) fail("cannot open " + name);
  return size_t(std::streamoff(file.tellg()));
}

static void time_segments(const Case& c) {
  const size_t offset_bytes = file_bytes(c.offset_file);
  const int count = int(offset_bytes / sizeof(int)) - 1;
  int* offsets;
  check(cudaMalloc(&offsets, offset_bytes));
  upload(c.offset_file, offset_bytes, offsets);
  const size_t n = c.keys;
  report(c.name, c, [&] {
    size_t bytes = kScratchBytes;
    cub::DoubleBuffer<u32> k((u32*)keys[0], (u32*)keys[1]), v((u32*)values[0], (u32*)values[1]);
    if (c.has_values) {
      return cub::DeviceSegmentedSort::StableSortPairs(scratch, bytes, k, v, n, count, offsets, offsets + 1, stream);
    }
    return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, k, n, count, offsets, offsets + 1, stream);
  });
  check(cudaFree(offsets));
}

// The best CUB offers for a fixed chunk size: its warp and block sorts inside a kernel of our own.
struct Less {
  __device__ bool operator()(u32 a, u32 b) const { return a < b; }
};

template <int Lanes, int Items>
__global__ void warp_chunks(u32* data) {
  using Sort = cub::WarpMergeSort<u32, Items, Lanes>;
  __shared__ typename Sort::TempStorage shared[128 / Lanes];
  u32 k[Items];
  u32* tile = data + blockIdx.x * size_t{128 * Items};
  cub::LoadDirectBlockedVectorized(threadIdx.x, tile, k);
  Sort(shared[threadIdx.x / Lanes]).Sort(k, Less{});
  cub::StoreDirectBlockedVectorized(threadIdx.x, tile, k);
}

template <int Threads, int Items, int Bits>
__global__ void __launch_bounds__(Threads) block_chunks(u32* data) {
  using Sort = cub::BlockRadixSort<u32, Threads, Items, cub::NullType, Bits>;
  __shared__ typename Sort::TempStorage shared;
  u32 k[Items];
  u32* tile = data + blockIdx.x * size_t{Threads * Items};
  cub::LoadDirectStriped<Threads>(threadIdx.x, tile, k);
  Sort(shared).SortBlockedToStriped(k);
  cub::StoreDirectStriped<Threads>(threadIdx.x, tile, k);
}

// These two run only where their shape fits the case.
template <int Lanes, int Items>
static void time_warp_chunks(const Case& c) {
  const size_t n = c.keys;
  if (c.parameter != size_t{Lanes * Items} || n % (128 * Items) != 0) return;
  report("chunks_warp_merge_u32", c, [&] {
    warp_chunks<Lanes, Items><<<n / (128 * Items), 128, 0, stream>>>((u32*)keys[0]);
    return cudaGetLastError();
  });
}

template <int Threads, int Items, int Bits>
static void time_block_chunks(const Case& c) {
  const size_t n = c.keys;
  if (c.parameter != size_t{Threads * Items} || n % (Threads * Items) != 0) return;
  report("chunks_block_radix_u32", c, [&] {
    block_chunks<Threads, Items, Bits><<<n / (Threads * Items), Threads, 0, stream>>>((u32*)keys[0]);
    return cudaGetLastError();
  });
}

static void time_chunks(const Case& c) {
  time_warp_chunks<4, 8>(c);
  time_warp_chunks<32, 8>(c);
  time_warp_chunks<16, 16>(c);
  time_warp_chunks<32, 32>(c);
  time_block_chunks<64, 16, 4>(c);
  time_block_chunks<32, 32, 5>(c);
  time_block_chunks<256, 16, 4>(c);
  time_block_chunks<128, 32, 5>(c);
}

// The peers of the GLSL header: a stable sort of each block in place, which also writes where each key came from.
// Both of CUB's sorts are stable in the blocked order, and vector loads are the fastest way into it.
template <int Items>
__device__ void load_block(u32* tile, u32 (&k)[Items], u32 (&p)[Items]) {
  cub::LoadDirectBlockedVectorized(threadIdx.x, tile, k);
  for (int i = 0; i < Items; ++i) p[i] = threadIdx.x * Items + i;
}

template <int Threads, int Items, int Bits>
__global__ void __launch_bounds__(Threads) radix_blocks(u32* data, u32* positions) {
  using Sort = cub::BlockRadixSort<u32, Threads, Items, u32, Bits>;
  __shared__ typename Sort::TempStorage shared;
  u32 k[Items], p[Items];
  const size_t first = blockIdx.x * size_t{Threads * Items};
  load_block(data + first, k, p);
  Sort(shared).SortBlockedToStriped(k, p);
  cub::StoreDirectStriped<Threads>(threadIdx.x, data + first, k);
  cub::StoreDirectStriped<Threads>(threadIdx.x, positions + first, p);
}

template <int Threads, int Items>
__global__ void __launch_bounds__(Threads) merge_blocks(u32* data, u32* positions) {
  using Sort = cub::BlockMergeSort<u32, Threads, Items, u32>;
  __shared__ typename Sort::TempStorage shared;
  u32 k[Items], p[Items];
  const size_t first = blockIdx.x * size_t{Threads * Items};
  load_block(data + first, k, p);
  Sort(shared).StableSort(k, p, Less{});
  cub::StoreDirectBlockedVectorized(threadIdx.x, data + first, k);
  cub::StoreDirectBlockedVectorized(threadIdx.x, positions + first, p);
}

template <int Threads, int Items>
static void time_blocks_of_shape(const Case& c) {
  if (c.parameter != size_t{Threads * Items} || c.keys % (Threads * Items) != 0) return;
  const auto time = [&](const std::string& method, void (*kernel)(u32*, u32*)) {
    report("block_" + method + "_" + std::to_string(Threads) + "x" + std::to_string(Items) + "_u32", c, [&] {
      kernel<<<c.keys / (Threads * Items), Threads, 0, stream>>>((u32*)keys[0], (u32*)values[0]);
      return cudaGetLastError();
    });
  };
  time("radix4", radix_blocks<Threads, Items, 4>);
  time("radix5", radix_blocks<Threads, Items, 5>);
  time("radix6", radix_blocks<Threads, Items, 6>);
  time("merge", merge_blocks<Threads, Items>);
}

static void time_blocks(const Case& c) {
  time_blocks_of_shape<32, 32>(c);
  time_blocks_of_shape<64, 16>(c);
  time_blocks_of_shape<128, 8>(c);
  time_blocks_of_shape<256, 4>(c);
}
#else
static void time_segments(const Case& c) { fail(c.name + " needs a build without WHOLE_BUFFERS_ONLY"); }
static void time_chunks(const Case& c) { time_segments(c); }
static void time_blocks(const Case& c) { time_segments(c); }
#endif

static void time_case(const Case& c) {
  load_keys(c);
  if (c.layout == "copy") {
    report(c.name, c, [&] { return copy_on_device(keys[1], keys[0], c.key_bytes()); });
  } else if (c.layout == "chunks") {
    time_chunks(c);
  } else if (c.layout == "blocks") {
    time_blocks(c);
  } else if (c.layout == "segments") {
    time_segments(c);
  } else if (c.key_type == "u16") {
    time_whole_buffer<uint16_t>(c);
  } else if (c.key_type == "bf16") {
    time_whole_buffer<__nv_bfloat16>(c);
  } else if (c.key_type == "u32") {
    time_whole_buffer<u32>(c);
  } else if (c.key_type == "i32") {
    time_whole_buffer<int32_t>(c);
  } else if (c.key_type == "f32") {
    time_whole_buffer<float>(c);
  } else if (c.key_type == "u64") {
    time_whole_buffer<u64>(c);
  } else {
    fprintf(stderr, "cub_baseline: %s is left out: not built for %s keys\n", c.name.c_str(), c.key_type.c_str());
  }
}

static void allocate(size_t max_keys) {
  check(cudaStreamCreate(&stream));
  for (void** buffer : {&pristine_keys, &keys[0], &keys[1]}) check(cudaMalloc(buffer, max_keys * 8));
  for (void** buffer : {&pristine_values, &values[0], &values[1]}) check(cudaMalloc(buffer, max_keys * 4));
  check(cudaMalloc(&scratch, kScratchBytes));
  std::vector<u32> positions(max_keys);
  std::iota(positions.begin(), positions.end(), 0u);
  check(cudaMemcpy(pristine_values, positions.data(), max_keys * 4, cudaMemcpyHostToDevice));
  for (int i = 0; i < kRunsPerRound; ++i) {
    check(cudaEventCreate(&started[i]));
    check(cudaEventCreate(&stopped[i]));
  }
}

int main(int argc, char** argv) {
  if (argc < 2) fail("usage: cub_baseline FOLDER [SECONDS]");
  folder = argv[1];
  if (argc > 2) seconds = atof(argv[2]);
  const std::vector<Case> cases = read_cases();
  size_t max_keys = 1;
  for (const Case& c : cases) max_keys = std::max(max_keys, c.keys);
  allocate(max_keys);

  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  printf("# CUB %d.%d.%d, %s\n", CUB_VERSION / 100000, CUB_VERSION / 100 % 1000, CUB_VERSION % 100, device.name);
  printf("case,keys,parameter,microseconds,gkeys_per_s\n");
  for (const Case& c : cases) {
    // Rows, top-k and gathers are PyTorch's.
    if (c.layout != "rows" && c.layout != "gather") time_case(c);
  }
}
