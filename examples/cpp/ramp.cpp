// Follows the ground energy of a spin in a field that is ramped up. The matrices stay on the device
// through the loop, and only the energy comes back. Without a GPU, the same code runs on the CPU.
#include <cueig.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

using Solver = std::unique_ptr<cueig_solver, decltype(&cueig_solver_destroy)>;
using Buffer = std::unique_ptr<cueig_buffer, decltype(&cueig_buffer_destroy)>;

// Calls one of cueig's functions, whose last parameter is the error, and throws if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  cueig_error error{};
  error.size = sizeof error;
  if (function(arguments..., &error) != CUEIG_OK) throw std::runtime_error(error.message);
}

Solver make_solver() {
  cueig_solver *solver = nullptr;
  call(cueig_solver_create, &solver, nullptr);
  return {solver, cueig_solver_destroy};
}

Buffer upload(const std::vector<double> &data) {
  cueig_buffer *created = nullptr;
  call(cueig_buffer_create, &created, CUEIG_FLOAT64, data.size(), nullptr);
  Buffer buffer{created, cueig_buffer_destroy};
  call(cueig_buffer_upload, buffer.get(), data.data(), data.size());
  return buffer;
}

void ramp() {
  // H = Sx + b Sz for spin s, whose ground energy is -s sqrt(1 + b^2). Each step adds 1/4 to b.
  constexpr int s = 20, n = 2 * s + 1;
  std::vector<double> sx(n * n), step(n * n);
  for (int i = 0; i < n; i++) {
    step[i + i * n] = (s - i) / 4.0;
    if (i > 0) sx[i + (i - 1) * n] = sx[i - 1 + i * n] = std::sqrt(i * (n - i)) / 2;
  }

  const Solver solver = make_solver();
  const Buffer h = upload(sx), dh = upload(step), lowest = upload({0});
  cueig_options options{};
  options.size = sizeof options;
  options.range = CUEIG_RANGE_INDICES;
  options.last = 1;

  for (int i = 1; i <= 4; i++) {
    double energy = 0;
    call(cueig_buffer_add, h.get(), h.get(), dh.get());
    call(cueig_eigen_buffer, solver.get(), lowest.get(), nullptr, h.get(), n, &options, nullptr);
    call(cueig_buffer_download, lowest.get(), &energy, 1);
    std::printf("b = %.2f: %.6f\n", i / 4.0, energy);
  }
}

}  // namespace

int main() {
  try {
    ramp();
  } catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
