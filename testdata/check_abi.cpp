// Holds cuda/gpu/nvidia.h against NVIDIA's headers. It compiles only if the two agree.
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "../cuda/gpu/nvidia.h"

template <class T>
constexpr bool is_integer = std::is_integral_v<T> || std::is_enum_v<T>;

// Whether a value of our type can stand for one of theirs, in a call or behind a pointer.
template <class Ours, class Theirs>
constexpr bool matches() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    return std::is_void_v<Target> ||
           matches<Target, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
  } else if constexpr (is_integer<Ours> && is_integer<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs) &&
           (std::is_enum_v<Theirs> || std::is_signed_v<Ours> == std::is_signed_v<Theirs>);
  } else {
    return std::is_same_v<Ours, Theirs> ||
           (std::is_same_v<Ours, cueig_dim3> && std::is_same_v<Theirs, dim3>);
  }
}

template <class Ours, class Theirs>
constexpr bool same_call = false;

template <class Result, class... Ours, class TheirResult, class... Theirs>
constexpr bool same_call<Result(Ours...), TheirResult(Theirs...)> = [] {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
    return matches<Result, TheirResult>() && (matches<Ours, Theirs>() && ...);
  }
  return false;
}();

// The check itself can fail.
static_assert(!same_call<int(int), int(int, int)>);
static_assert(!same_call<int(int), int(int64_t)>);
static_assert(!same_call<int(int), int(float)>);
static_assert(!same_call<int(size_t), int(void *)>);
static_assert(!same_call<int(int *), int(size_t *)>);
static_assert(!same_call<int(void **), int(void *)>);
static_assert(!same_call<int(int), const char *(int)>);

// Trivial copying makes C++ pass their dim3 as C passes ours.
static_assert(std::is_trivially_copyable_v<dim3> && sizeof(cueig_dim3) == sizeof(dim3) &&
              offsetof(cueig_dim3, y) == offsetof(dim3, y) &&
              offsetof(cueig_dim3, z) == offsetof(dim3, z));

constexpr std::string_view library_of(std::string_view name) {
  if (name.find("cusolver") == 0) return "SOLVER";
  if (name.find("cublas") == 0) return "BLAS";
  return name.find("cuda") == 0 ? "RUNTIME" : "DRIVER";
}

// A header may define a name as a macro for another symbol, which dlsym would not follow.
#define SYMBOL(name) #name

namespace exported {

// C++ also gets an inline overload of this one.
cublasStatus_t (&cublasGemmEx)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                               const void *, const void *, cudaDataType, int, const void *,
                               cudaDataType, int, const void *, void *, cudaDataType, int,
                               cublasComputeType_t, cublasGemmAlgo_t) = ::cublasGemmEx;

#define CHECK_FUNCTION(library, result, name, parameters)                                     \
  static_assert(same_call<result parameters, std::remove_reference_t<decltype(name)>>,        \
                #name " has another prototype");                                              \
  static_assert(std::string_view(SYMBOL(name)) == #name, #name " stands for another symbol"); \
  static_assert(library_of(#name) == #library, #name " is in another library");
CUEIG_NVIDIA_FUNCTIONS(CHECK_FUNCTION)

}  // namespace exported

#define CHECK_CONSTANT(name, value) static_assert((name) == (value), #name " has another value");
CUEIG_NVIDIA_CONSTANTS(CHECK_CONSTANT)
