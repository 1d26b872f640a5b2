// Stands between cueig and all that can fail under it: the table of NVIDIA's functions, the host's
// allocator and threads, and the caller's progress function. It counts the calls, and fails one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "../../cuda/cueig.h"

namespace faults {

enum class Fault {
  NONE,
  REFUSAL,   // the call fails, once; a progress function cancels
  SHORTAGE,  // the call finds no memory, once
  LOSS,      // the device is lost, for this call and every later one
};

enum Library { DRIVER, RUNTIME, BLAS, SOLVER, HOST };

struct Function {
  Library library;
  std::string name;

  bool acquires() const;
  bool releases() const;
  bool only_asks() const;  // about the card, which needs no context

  bool can_suffer(Fault) const;
  cueig_status due(Fault) const;
};

// Loads NVIDIA's libraries and hooks the table. Returns every function that can be made to fail.
const std::vector<Function> &install();

// The fault will strike call number `call`, from 0, of the function with this index. The calls of
// different functions interleave as threads please, so each function has its own count.
void arm(Fault, size_t function, int call);
bool has_struck();
bool may_go_unnoticed();  // cueig could carry on without the call that failed
int calls_of(size_t function);

int progress(void *user, int64_t done, int64_t total);

// What has been acquired and not yet released.
struct Census {
  int host, device;
};
Census census();

}  // namespace faults
