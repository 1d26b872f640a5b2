// Usage: faults [SCENARIO...]
// Runs each scenario without a fault, and then once for each fault that each of its calls can have.
// A trial is a fork, so that what a process does only once, such as loading an image, fails too.
#include "trial.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

namespace faults {
namespace {

constexpr unsigned HUNG_SECONDS = 300;
const char *const FAULT_NAMES[] = {"no fault", "a refusal", "a shortage", "the device's loss"};

// What the trial without a fault found, in memory that every process shares.
struct Reference {
  size_t digest;
  Census kept;  // for the life of the process
  int calls[256];
} * reference;

struct {
  std::string label;
  Fault fault;
  const Function *victim;
  size_t digest;
} trial;

struct DeviceLost {};

void require(bool condition, const char *complaint, const char *detail = "") {
  if (condition) return;
  fprintf(stderr, "FAIL %s: %s%s\n", trial.label.c_str(), complaint, detail);
  _exit(EXIT_FAILURE);
}

void check_error(cueig_status status, const cueig_error &error) {
  require(status == trial.victim->due(trial.fault), "the status is wrong: ", error.message);
  require(error.status == status && error.message[0], "the error was not filled in");
  const std::string &name = trial.victim->name;
  if (trial.fault == Fault::SHORTAGE && name.find("lloc") != name.npos) {
    require(error.needed > 0, "the bytes needed are missing: ", error.message);
  }
}

void run_without_fault(const Scenario &scenario, size_t functions) {
  scenario.run();
  *reference = {trial.digest, census()};
  for (size_t f = 0; f < functions; f++) reference->calls[f] = calls_of(f);
  scenario.run();
  require(census().host == reference->kept.host && census().device == reference->kept.device,
          "a second run leaks");
  exit(EXIT_SUCCESS);  // which runs LeakSanitizer
}

void run_with_fault(const Scenario &scenario) {
  try {
    scenario.run();
    require(trial.digest == reference->digest, "the results differ");
  } catch (DeviceLost) {
  }
  require(census().host <= reference->kept.host, "host memory leaks");
  require(census().device <= reference->kept.device, "device memory or a handle leaks");
  // How often the CPU's threads allocate and report depends on which of them gets the work.
  require(has_struck() || trial.victim->library == HOST, "the call was never made");
}

// Runs trials side by side, one to a core.
class Runner {
 public:
  int passed = 0, failed = 0;

  void start(const std::string &label, const std::function<void()> &body) {
    if (labels_.size() >= std::max(std::thread::hardware_concurrency(), 1u)) reap();
    fflush(stdout);
    const pid_t child = fork();
    require(child >= 0, "cannot fork");
    if (child == 0) {
      trial.label = label;
      alarm(HUNG_SECONDS);
      body();
      _exit(EXIT_SUCCESS);
    }
    labels_[child] = label;
  }

  void finish() {
    while (!labels_.empty()) reap();
  }

 private:
  void reap() {
    int status = 0;
    const auto child = labels_.extract(wait(&status));
    ++(status == 0 ? passed : failed);
    if (status != 0) printf("failed: %s\n", child.mapped().c_str());
  }

  std::map<pid_t, std::string> labels_;
};

void try_every_fault(Runner &runner, const Scenario &scenario,
                     const std::vector<Function> &functions) {
  *reference = {};
  runner.start(scenario.name, [&] { run_without_fault(scenario, functions.size()); });
  runner.finish();
  int trials = 0;
  for (size_t f = 0; f < functions.size(); f++) {
    for (const Fault fault : {Fault::REFUSAL, Fault::SHORTAGE, Fault::LOSS}) {
      if (!functions[f].can_suffer(fault)) continue;
      for (int call = 0; call < reference->calls[f]; call++, trials++) {
        const std::string label = std::string(scenario.name) + ", " + FAULT_NAMES[int(fault)] +
                                  " in call " + std::to_string(call) + " of " + functions[f].name;
        runner.start(label, [&] {
          trial.fault = fault;
          trial.victim = &functions[f];
          arm(fault, f, call);
          run_with_fault(scenario);
        });
      }
    }
  }
  runner.finish();
  printf("%-20s %4d faults\n", scenario.name, trials);
}

}  // namespace

void step(const std::function<cueig_status(cueig_error *)> &call) {
  const bool already_struck = has_struck();
  cueig_error error = {sizeof error};
  cueig_status status = call(&error);
  const bool strikes = has_struck() && !already_struck;
  if (strikes && status == CUEIG_OK) {
    require(may_go_unnoticed(), "the failure went unnoticed");
  } else if (has_struck() && trial.fault == Fault::LOSS) {
    check_error(status, error);
    check_error(call(&error), error);
    throw DeviceLost{};
  } else if (strikes) {
    check_error(status, error);
    status = call(&error);
  }
  require(status == CUEIG_OK, "a call without a fault failed: ", error.message);
}

void note(std::string_view bytes) {
  trial.digest = 31 * trial.digest + std::hash<std::string_view>()(bytes);
}

}  // namespace faults

int main(int argc, char **argv) {
  using namespace faults;
  const std::vector<Function> &functions = install();
  reference = static_cast<Reference *>(
      mmap(nullptr, sizeof *reference, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Runner runner;
  for (const Scenario &scenario : scenarios) {
    if (argc > 1 && std::count(argv + 1, argv + argc, std::string(scenario.name)) == 0) continue;
    try_every_fault(runner, scenario, functions);
  }
  printf("faults: %d passed, %d failed\n", runner.passed, runner.failed);
  return runner.failed > 0 || runner.passed == 0;
}
