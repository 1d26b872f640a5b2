// Runs a kernel's blocks, with a fiber for each thread.
#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <signal.h>

#include <chrono>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "emulator.h"

__thread uint3 threadIdx, blockIdx;
__thread dim3 blockDim, gridDim;

// Pushes the registers that a call must preserve, stores the stack pointer in *from, and resumes
// the stack `to`, which was left in the same way.
extern "C" void switch_stack(void **from, void *to);
constexpr int SAVED_REGISTERS = 6;
asm(R"(
  .pushsection .text
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace emulator {
namespace {

using Clock = std::chrono::steady_clock;

// The odd cache line keeps the stacks' tops out of one another's cache sets.
constexpr size_t STACK_BYTES = (128 << 10) + 64;

// How long a block may do nothing but spin before it counts as deadlocked.
constexpr std::chrono::seconds PATIENCE{120};

const bool reverse = setting("CUEIG_EMULATOR_REVERSE", 0);

int first_of(unsigned set) { return reverse ? 31 - __builtin_clz(set) : __builtin_ctz(set); }

struct Fiber {
  void *stack;
  uint3 index;
  // While it waits for its warp.
  unsigned mask;
  void *part;
  Resolve resolve;
};

// Sets of lanes. A live lane that is in none of the others is running.
struct Warp {
  unsigned live, ready, at_block, at_warp, spinning;
};

class Block {
 public:
  void run(const Launch &launch, uint64_t index);
  Votes meet_block(bool vote);
  void meet_warp(unsigned mask, void *part, Resolve resolve);
  void yield();

  int thread() const { return thread_; }
  const char *kernel_name() const { return launch_->kernel->name; }
  unsigned char *shared() const { return shared_end_ - round_up(launch_->shared_bytes, 16); }

 private:
  static void fiber_main();
  void start_fiber(int thread);
  void retire();
  void wake(int warp, unsigned lanes);
  void release_block_if_complete();
  void release_warp_if_complete(int warp, unsigned mask);
  void wake_spinners();
  void run_next(void **suspended);
  void suspend() { run_next(&fibers_[thread_].stack); }
  Warp &own_warp() { return warps_[thread_ / LANES]; }
  unsigned own_bit() const { return 1u << thread_ % LANES; }

  static constexpr size_t SHARED_ROOM = round_up(MAX_SHARED_BYTES, PAGE_BYTES);
  char *const stacks_ = map_guarded(round_up(MAX_THREADS * STACK_BYTES, PAGE_BYTES));
  unsigned char *const shared_end_ =
      reinterpret_cast<unsigned char *>(map_guarded(SHARED_ROOM)) + SHARED_ROOM;

  const Launch *launch_;
  void *host_stack_;
  Fiber fibers_[MAX_THREADS];
  Warp warps_[MAX_THREADS / LANES];
  unsigned ready_warps_;
  int thread_, live_;
  Votes votes_, outcome_;
  bool has_met_;  // since the spinners last woke
  Clock::time_point last_meeting_;
};

__thread Block *current;

uint3 unflatten(uint64_t index, dim3 shape) {
  return {unsigned(index % shape.x), unsigned(index / shape.x % shape.y),
          unsigned(index / shape.x / shape.y)};
}

uint64_t volume(dim3 shape) { return uint64_t{shape.x} * shape.y * shape.z; }

void Block::run(const Launch &launch, uint64_t index) {
  launch_ = &launch;
  gridDim = launch.grid;
  blockDim = launch.block;
  blockIdx = unflatten(index, gridDim);
  memset(shared(), POISON, launch.shared_bytes);
  memset(warps_, 0, sizeof warps_);
  ready_warps_ = 0;
  votes_ = {};
  has_met_ = true;
  live_ = int(volume(blockDim));
  for (int thread = 0; thread < live_; thread++) start_fiber(thread);
  current = this;
  run_next(&host_stack_);
  current = nullptr;
}

// Lays out the stack as if switch_stack had been called just before fiber_main's first instruction.
void Block::start_fiber(int thread) {
  void **top = reinterpret_cast<void **>(stacks_ + (thread + 1) * STACK_BYTES);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void *>(fiber_main);
  fibers_[thread].stack = top - 2 - SAVED_REGISTERS;
  fibers_[thread].index = unflatten(thread, blockDim);
  warps_[thread / LANES].live |= 1u << thread % LANES;
  wake(thread / LANES, 1u << thread % LANES);
}

void Block::fiber_main() {
  current->launch_->kernel->run(current->launch_->args);
  current->retire();
}

// Whoever waits for this thread waits no longer.
void Block::retire() {
  Warp &warp = own_warp();
  warp.live &= ~own_bit();
  if (--live_ == 0) switch_stack(&fibers_[thread_].stack, host_stack_);
  const int index = thread_ / LANES;
  for (int lane = 0; warp.at_warp && lane < LANES; lane++) {
    if (warp.at_warp >> lane & 1)
      release_warp_if_complete(index, fibers_[index * LANES + lane].mask);
  }
  release_block_if_complete();
  suspend();
}

void Block::wake(int warp, unsigned lanes) {
  warps_[warp].ready |= lanes;
  if (lanes) ready_warps_ |= 1u << warp;
}

Votes Block::meet_block(bool vote) {
  own_warp().at_block |= own_bit();
  ++(vote ? votes_.yes : votes_.no);
  release_block_if_complete();
  suspend();
  return outcome_;
}

void Block::release_block_if_complete() {
  if (votes_.yes + votes_.no < live_) return;
  outcome_ = std::exchange(votes_, {});
  has_met_ = true;
  for (int w = 0; w < MAX_THREADS / LANES; w++) wake(w, std::exchange(warps_[w].at_block, 0));
}

void Block::meet_warp(unsigned mask, void *part, Resolve resolve) {
  if (!(mask & own_bit())) fail("the mask %08x leaves out the calling lane", mask);
  Fiber &fiber = fibers_[thread_];
  fiber.mask = mask;
  fiber.part = part;
  fiber.resolve = resolve;
  own_warp().at_warp |= own_bit();
  release_warp_if_complete(thread_ / LANES, mask);
  suspend();
}

void Block::release_warp_if_complete(int warp, unsigned mask) {
  const unsigned members = mask & warps_[warp].live;
  if (members & ~warps_[warp].at_warp) return;
  const Fiber *lanes = fibers_ + warp * LANES;
  const Resolve resolve = lanes[first_of(members)].resolve;
  void *parts[LANES] = {};
  bool same_operation = true;
  for (int lane = 0; lane < LANES; lane++) {
    if (!(members >> lane & 1)) continue;
    if (lanes[lane].mask != mask) return;  // it has another meeting first
    same_operation &= lanes[lane].resolve == resolve;
    parts[lane] = lanes[lane].part;
  }
  if (!same_operation) fail("the lanes of mask %08x are in different warp operations", mask);
  if (resolve) resolve(parts);
  has_met_ = true;
  warps_[warp].at_warp &= ~members;
  wake(warp, members);
}

void Block::yield() {
  own_warp().spinning |= own_bit();
  suspend();
}

// Called when no thread of the block can run.
void Block::wake_spinners() {
  for (int w = 0; w < MAX_THREADS / LANES; w++) wake(w, std::exchange(warps_[w].spinning, 0));
  if (std::exchange(has_met_, false)) last_meeting_ = Clock::now();
  if (ready_warps_ && Clock::now() - last_meeting_ < PATIENCE) {
    sched_yield();
    return;
  }
  for (int w = 0; w < MAX_THREADS / LANES; w++) {
    const Warp &warp = warps_[w];
    if (!warp.live) continue;
    fprintf(stderr, "warp %2d: lanes %08x wait for the block, %08x for the warp, %08x spin\n", w,
            warp.at_block, warp.at_warp, warp.ready);
  }
  fail("deadlock");
}

void Block::run_next(void **suspended) {
  if (!ready_warps_) wake_spinners();
  const int warp = first_of(ready_warps_), lane = first_of(warps_[warp].ready);
  warps_[warp].ready &= ~(1u << lane);
  if (!warps_[warp].ready) ready_warps_ &= ~(1u << warp);
  thread_ = warp * LANES + lane;
  Fiber &next = fibers_[thread_];
  threadIdx = next.index;
  if (suspended != &next.stack) switch_stack(suspended, next.stack);
}

// Poisons every __shared__ variable, which is to say this library's thread-local storage.
void poison_static_shared() {
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *ours) {
        for (int i = 0; i < object->dlpi_phnum; i++) {
          const auto &segment = object->dlpi_phdr[i];
          const uintptr_t offset = uintptr_t(ours) - uintptr_t(object->dlpi_tls_data);
          if (segment.p_type != PT_TLS || offset >= segment.p_memsz) continue;
          memset(object->dlpi_tls_data, POISON, segment.p_memsz);
          return 1;
        }
        return 0;
      },
      &current);
  current = nullptr;
}

// Says where a kernel faulted. Any other fault belongs to the program's own handler.
struct sigaction programs_action;

void on_fault(int signal, siginfo_t *info, void *context) {
  if (current) {
    const greg_t pc = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
    Dl_info code = {};
    dladdr(reinterpret_cast<void *>(pc), &code);
    fail("illegal address %p; for the line, run: addr2line -ie %s %#llx", info->si_addr,
         code.dli_fname, pc - reinterpret_cast<greg_t>(code.dli_fbase));
  }
  if (programs_action.sa_flags & SA_SIGINFO) {
    programs_action.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &programs_action, nullptr);  // and the instruction faults again
  }
}

__attribute__((constructor)) void catch_faults() {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &programs_action);
}

// Runs blocks [first, first + count). Stacks are slow to map and touch, so they are kept.
void run_blocks(const Launch &launch, uint64_t first, uint64_t count) {
  static std::mutex mutex;
  static auto &idle = *new std::vector<Block *>;
  std::unique_lock lock(mutex);
  if (idle.empty()) idle.push_back(new Block);
  Block *block = idle.back();
  idle.pop_back();
  lock.unlock();

  poison_static_shared();
  for (uint64_t i = 0; i < count; i++) block->run(launch, first + (reverse ? count - 1 - i : i));

  lock.lock();
  idle.push_back(block);
}

}  // namespace

void run_in_turn(const Launch &launch) { run_blocks(launch, 0, volume(launch.grid)); }

void run_together(const Launch &launch) {
  std::vector<std::thread> threads;
  for (uint64_t i = 0; i < volume(launch.grid); i++) threads.emplace_back(run_blocks, launch, i, 1);
  for (std::thread &thread : threads) thread.join();
}

unsigned char *dynamic_shared() { return current->shared(); }
int lane() { return current->thread() % LANES; }
Votes meet_block(bool vote) { return current->meet_block(vote); }
void meet_warp(unsigned mask, void *part, Resolve resolve) {
  current->meet_warp(mask, part, resolve);
}
void yield() { current->yield(); }

void fail(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (current) {
    fprintf(stderr, "emulator: %s, block (%u, %u, %u), thread %d: %s\n", current->kernel_name(),
            blockIdx.x, blockIdx.y, blockIdx.z, current->thread(), message);
  } else {
    fprintf(stderr, "emulator: %s\n", message);
  }
  abort();
}

}  // namespace emulator
