// The driver's and the runtime's functions. What CUDA would refuse is refused with its own code;
// what CUDA would let pass and corrupt memory is fatal.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "../../cuda/gpu/nvidia.h"
#include "emulator.h"

using namespace emulator;

namespace {

constexpr size_t MEMORY_BYTES = size_t{4} << 30;

// The widest load. CUDA aligns to 256 bytes, but that would leave a gap before the guard page.
constexpr size_t ALIGNMENT = 16;

enum {
  INVALID_VALUE = 1,
  INVALID_CONFIGURATION = 9,
  INVALID_PITCH = 12,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  SYMBOL_NOT_FOUND = 500,
  COOPERATIVE_TOO_LARGE = 720,
};

const int multiprocessors = setting("CUEIG_EMULATOR_MULTIPROCESSORS", 132);
const int capability = setting("CUEIG_EMULATOR_CAPABILITY", 90);

std::mutex mutex;                         // guards these three, and the kernels' attributes
std::map<uintptr_t, size_t> allocations;  // the size at each address
size_t allocated_bytes;

std::map<std::string, Kernel *> &kernels() {
  static std::map<std::string, Kernel *> by_name;
  return by_name;
}

// Stands for every context, stream, event and image, none of which has any state here.
char token;

int make_handle(void **handle) {
  *handle = &token;
  return 0;
}

int check_handle(const void *handle) { return handle == &token ? 0 : INVALID_VALUE; }

int check_launch(const Launch &launch) {
  const auto [kernel, grid, block, args, shared_bytes] = launch;
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  const bool grid_fits = grid.x >= 1 && grid.x <= INT32_MAX && grid.y >= 1 &&
                         grid.y <= UINT16_MAX && grid.z >= 1 && grid.z <= UINT16_MAX;
  if (!grid_fits || threads < 1 || threads > MAX_THREADS) return INVALID_CONFIGURATION;
  const std::lock_guard lock(mutex);
  return int(threads) > kernel->max_threads || shared_bytes > size_t(kernel->max_shared_bytes)
             ? INVALID_VALUE
             : 0;
}

// As on an H100, but blind to registers and static shared memory.
int blocks_per_multiprocessor(size_t threads, size_t shared_bytes) {
  return int(std::min({size_t{32}, 2048 / round_up(threads, LANES),
                       (MAX_SHARED_BYTES + 1024) / (shared_bytes + 1024)}));
}

}  // namespace

Kernel::Kernel(const char *name, void (*run)(const void *), int max_threads, int)
    : name(name), run(run), max_threads(max_threads), max_shared_bytes(DEFAULT_SHARED_BYTES) {
  if (!kernels().emplace(name, this).second) fail("two kernels are named %s", name);
}

int emulator::setting(const char *name, int otherwise) {
  const char *value = getenv(name);
  return value && *value ? atoi(value) : otherwise;
}

char *emulator::map_guarded(size_t bytes) {
  void *memory = mmap(nullptr, bytes + PAGE_BYTES, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, bytes, PROT_READ | PROT_WRITE) != 0) {
    fail("cannot map %zu bytes", bytes);
  }
  return static_cast<char *>(memory);
}

void emulator::require_on_device(const char *what, const void *start, size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex);
  auto after = allocations.upper_bound(uintptr_t(start));
  if (after != allocations.begin()) {
    const auto [base, size] = *--after;
    if (uintptr_t(start) + bytes <= base + size) return;
  }
  fail("%s, %zu bytes at %p, is not within an allocation on the device", what, bytes, start);
}

// ---- The device ----

EXPORT int cuDriverGetVersion(int *version) {
  *version = 12080;
  return 0;
}

EXPORT int cudaRuntimeGetVersion(int *version) { return cuDriverGetVersion(version); }

EXPORT int cudaGetDeviceCount(int *count) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  *count = !visible || visible[0] == '0';
  return *count ? 0 : NO_DEVICE;
}

EXPORT int cudaSetDevice(int ordinal) { return ordinal == 0 ? 0 : INVALID_DEVICE; }
EXPORT int cuCtxGetCurrent(void **context) { return make_handle(context); }
EXPORT int cuCtxSetCurrent(void *context) { return check_handle(context); }

EXPORT int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return cudaSetDevice(ordinal);
}

EXPORT int cuDeviceGetName(char *name, int capacity, int) {
  snprintf(name, capacity, "cueig emulator");
  return 0;
}

EXPORT int cuDeviceTotalMem_v2(size_t *bytes, int) {
  *bytes = MEMORY_BYTES;
  return 0;
}

EXPORT int cudaDeviceGetAttribute(int *value, int attribute, int) {
  const std::pair<int, int> attributes[] = {
      {NV_cudaDevAttrComputeCapabilityMajor, capability / 10},
      {NV_cudaDevAttrComputeCapabilityMinor, capability % 10},
      {NV_cudaDevAttrMultiProcessorCount, multiprocessors},
      {NV_cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
      {NV_cudaDevAttrIntegrated, 0},
      {NV_cudaDevAttrCooperativeLaunch, 1},
      {NV_cudaDevAttrMaxSharedMemoryPerBlockOptin, MAX_SHARED_BYTES},
  };
  for (const auto &[known, answer] : attributes) {
    if (known != attribute) continue;
    *value = answer;
    return 0;
  }
  return INVALID_VALUE;
}

EXPORT int cudaGetLastError() { return 0; }

EXPORT const char *cudaGetErrorString(int code) {
  const std::pair<int, const char *> messages[] = {
      {INVALID_VALUE, "invalid argument"},
      {NV_cudaErrorMemoryAllocation, "out of memory"},
      {INVALID_CONFIGURATION, "invalid configuration argument"},
      {INVALID_PITCH, "invalid pitch argument"},
      {NO_DEVICE, "no CUDA-capable device is detected"},
      {INVALID_DEVICE, "invalid device ordinal"},
      {SYMBOL_NOT_FOUND, "named symbol not found"},
      {COOPERATIVE_TOO_LARGE, "too many blocks in cooperative launch"},
  };
  for (const auto &[known, message] : messages) {
    if (known == code) return message;
  }
  return "unrecognized error code";
}

// ---- Memory ----

EXPORT int cudaMemGetInfo(size_t *free, size_t *total) {
  const std::lock_guard lock(mutex);
  *free = MEMORY_BYTES - allocated_bytes;
  *total = MEMORY_BYTES;
  return 0;
}

EXPORT int cudaMalloc(void **memory, size_t bytes) {
  *memory = nullptr;
  if (bytes == 0) return 0;
  const std::lock_guard lock(mutex);
  if (bytes > MEMORY_BYTES - allocated_bytes) return NV_cudaErrorMemoryAllocation;
  const size_t mapped = round_up(bytes, PAGE_BYTES);
  char *pages = map_guarded(mapped);
  memset(pages, POISON, mapped);
  *memory = pages + mapped - round_up(bytes, ALIGNMENT);
  allocations[uintptr_t(*memory)] = bytes;
  allocated_bytes += bytes;
  return 0;
}

EXPORT int cudaFree(void *memory) {
  if (!memory) return 0;
  const std::lock_guard lock(mutex);
  const auto allocation = allocations.extract(uintptr_t(memory));
  if (!allocation) fail("cudaFree of %p, which is not allocated", memory);
  allocated_bytes -= allocation.mapped();
  return munmap(reinterpret_cast<void *>(allocation.key() / PAGE_BYTES * PAGE_BYTES),
                round_up(allocation.mapped(), PAGE_BYTES) + PAGE_BYTES);
}

EXPORT int cudaHostAlloc(void **memory, size_t bytes, unsigned) {
  *memory = malloc(bytes);
  if (!*memory) return NV_cudaErrorMemoryAllocation;
  memset(*memory, POISON, bytes);
  return 0;
}

EXPORT int cudaFreeHost(void *memory) {
  free(memory);
  return 0;
}

EXPORT int cudaMemcpyAsync(void *dst, const void *src, size_t bytes, int, void *stream) {
  if (uintptr_t(dst) < uintptr_t(src) + bytes && uintptr_t(src) < uintptr_t(dst) + bytes) {
    fail("a copy of %zu bytes from %p to %p overlaps itself", bytes, src, dst);
  }
  memcpy(dst, src, bytes);
  return check_handle(stream);
}

EXPORT int cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                             size_t width, size_t height, int kind, void *stream) {
  if (width > std::min(dst_pitch, src_pitch)) return INVALID_PITCH;
  for (size_t row = 0; row < height; row++) {
    cudaMemcpyAsync(static_cast<char *>(dst) + row * dst_pitch,
                    static_cast<const char *>(src) + row * src_pitch, width, kind, stream);
  }
  return check_handle(stream);
}

EXPORT int cudaMemsetAsync(void *dst, int value, size_t bytes, void *stream) {
  require_on_device("cudaMemsetAsync's target", dst, bytes);
  memset(dst, value, bytes);
  return check_handle(stream);
}

// ---- Streams and events ----

EXPORT int cudaStreamCreateWithFlags(void **stream, unsigned) { return make_handle(stream); }
EXPORT int cudaStreamDestroy(void *stream) { return check_handle(stream); }
EXPORT int cudaStreamSynchronize(void *stream) { return check_handle(stream); }
EXPORT int cudaStreamWaitEvent(void *, void *event, unsigned) { return check_handle(event); }
EXPORT int cudaEventCreateWithFlags(void **event, unsigned) { return make_handle(event); }
EXPORT int cudaEventDestroy(void *event) { return check_handle(event); }
EXPORT int cudaEventRecord(void *event, void *) { return check_handle(event); }
EXPORT int cudaEventSynchronize(void *event) { return check_handle(event); }

// Nothing here takes the time that it would on a card.
EXPORT int cudaEventElapsedTime(float *milliseconds, void *start, void *) {
  *milliseconds = 0;
  return check_handle(start);
}

// ---- Kernels ----

EXPORT int cudaLibraryLoadData(void **library, const void *, void *, void **, unsigned, void *,
                               void **, unsigned) {
  return make_handle(library);
}

EXPORT int cudaLibraryGetKernel(void **kernel, void *library, const char *name) {
  const auto found = kernels().find(name);
  if (found == kernels().end()) return SYMBOL_NOT_FOUND;
  *kernel = found->second;
  return check_handle(library);
}

EXPORT int cudaKernelSetAttributeForDevice(void *kernel, int attribute, int value, int) {
  if (attribute == NV_cudaFuncAttributePreferredSharedMemoryCarveout) return 0;
  if (attribute != NV_cudaFuncAttributeMaxDynamicSharedMemorySize || value > MAX_SHARED_BYTES) {
    return INVALID_VALUE;
  }
  const std::lock_guard lock(mutex);
  static_cast<Kernel *>(kernel)->max_shared_bytes = value;
  return 0;
}

EXPORT int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int threads,
                                                         size_t shared_bytes) {
  *blocks = blocks_per_multiprocessor(threads, shared_bytes);
  return 0;
}

EXPORT int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                            size_t shared_bytes, void *stream) {
  const Launch launch{static_cast<const Kernel *>(kernel), grid, block, arguments[0], shared_bytes};
  if (const int code = check_launch(launch)) return code;
  run_in_turn(launch);
  return check_handle(stream);
}

EXPORT int cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                       size_t shared_bytes, void *stream) {
  const Launch launch{static_cast<const Kernel *>(kernel), grid, block, arguments[0], shared_bytes};
  if (const int code = check_launch(launch)) return code;
  const uint64_t each = blocks_per_multiprocessor(block.x * block.y * block.z, shared_bytes);
  if (uint64_t{grid.x} * grid.y * grid.z > each * multiprocessors) return COOPERATIVE_TOO_LARGE;
  run_together(launch);
  return check_handle(stream);
}
