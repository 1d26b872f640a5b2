// What an emulated kernel may ask of the scheduler.
//
// A block's threads are fibers on one OS thread, so thread-local storage serves as shared memory.
// A fiber runs until it must wait, and then the first one that can run takes over. Each warp thus
// gets as far ahead of the next as the barriers allow, which is the order likeliest to show a race.
#pragma once

#include <stddef.h>

struct uint3 {
  unsigned x, y, z;
};
using dim3 = uint3;

extern __thread uint3 threadIdx, blockIdx;
extern __thread dim3 blockDim, gridDim;

namespace emulator {

constexpr int LANES = 32;

// Defining one makes it known to cudaLibraryGetKernel.
struct Kernel {
  Kernel(const char *name, void (*run)(const void *args), int max_threads, int min_blocks = 0);

  const char *name;
  void (*run)(const void *args);
  int max_threads;
  int max_shared_bytes;
};

unsigned char *dynamic_shared();
int lane();

// Waits for every thread of the block that has not returned, and counts their votes.
struct Votes {
  int yes, no;
};
Votes meet_block(bool vote);

// Waits for every lane of `mask` that has not returned. Then `resolve` runs once, on the parts that
// the lanes brought, with null for each lane that is absent.
using Resolve = void (*)(void *const parts[LANES]);
void meet_warp(unsigned mask, void *part, Resolve resolve);

// Lets the block's other threads run, and then other blocks.
void yield();

// Prints the message, with the running kernel, block and thread if there is one, and aborts.
[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char *format, ...);

}  // namespace emulator
