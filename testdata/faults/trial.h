// A trial is one run of a scenario, in a process of its own, with at most one fault.
#pragma once

#include <functional>
#include <string_view>

#include "inject.h"

namespace faults {

// A series of public calls, from the making of a solver to its end.
struct Scenario {
  const char *name;
  std::function<void()> run;
};
extern const std::vector<Scenario> scenarios;

// Makes a call. If the fault strikes in it, checks the error, and then that the same call succeeds.
// A lost device ends the scenario, by an exception.
void step(const std::function<cueig_status(cueig_error *)> &call);

// The same for a function whose last parameter is the error.
template <class Call, class... Arguments>
void step(Call *call, Arguments... arguments) {
  step([&](cueig_error *error) { return call(arguments..., error); });
}

// Notes a result, whose bits must be those of the trial without a fault.
void note(std::string_view bytes);

template <class T>
void note(const std::vector<T> &result) {
  note({reinterpret_cast<const char *>(result.data()), result.size() * sizeof(T)});
}

}  // namespace faults
