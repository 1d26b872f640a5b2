// A test double for NVIDIA's driver and libraries, which runs cueig's kernels on the CPU.
//
// It tests indices, barriers and host logic. It cannot test speed, inline PTX, the GPU's weak
// memory ordering or the order of streams, since every call has finished when it returns.
//
//   CUEIG_EMULATOR_REVERSE=1           run blocks, warps and lanes last to first
//   CUEIG_EMULATOR_MULTIPROCESSORS=n   132 by default; fewer make cooperative kernels quicker
//   CUEIG_EMULATOR_CAPABILITY=n        the compute capability, 90 by default
//   CUDA_VISIBLE_DEVICES               hides the card unless it is unset or starts with 0
#pragma once

#include "scheduler.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace emulator {

constexpr size_t PAGE_BYTES = 4096;
constexpr int MAX_THREADS = 1024;
constexpr int DEFAULT_SHARED_BYTES = 48 << 10, MAX_SHARED_BYTES = 227 << 10;

// Memory full of this byte reads as NaN in either precision, and as -1.
constexpr int POISON = 0xff;

constexpr size_t round_up(size_t x, size_t unit) { return (x + unit - 1) / unit * unit; }

// The value of an environment variable.
int setting(const char *name, int otherwise);

// `bytes` of fresh memory, a whole number of pages, followed by a page that faults.
char *map_guarded(size_t bytes);

// Fails unless the range lies within one live allocation of cudaMalloc's.
void require_on_device(const char *what, const void *start, size_t bytes);

struct Launch {
  const Kernel *kernel;
  dim3 grid, block;
  const void *args;
  size_t shared_bytes;
};

// Runs the blocks one after another, on this thread.
void run_in_turn(const Launch &launch);

// Runs the blocks all at once, each on a thread of its own.
void run_together(const Launch &launch);

}  // namespace emulator
