// Complex numbers, and the few functions that let one template serve real and complex scalars.
#pragma once

#include <stdint.h>

#include <type_traits>

#define DEVICE __device__ __forceinline__

template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re, im;
};

template <class T>
constexpr bool is_complex = false;
template <class R>
constexpr bool is_complex<Complex<R>> = true;

template <class T>
struct RealOf {
  using Type = T;
};
template <class R>
struct RealOf<Complex<R>> {
  using Type = R;
};

// The type of T's parts. A parameter of this type takes no part in deduction, so it converts.
template <class T>
using Real = typename RealOf<T>::Type;

template <class T>
constexpr bool is_single = std::is_same_v<Real<T>, float>;

// T in double precision.
template <class T>
using Wide = std::conditional_t<is_complex<T>, Complex<double>, double>;

// The reals in a scalar.
template <class T>
constexpr int PARTS = is_complex<T> ? 2 : 1;

// One ulp of 1.
template <class T>
constexpr Real<T> EPSILON = is_single<T> ? 0x1p-23 : 0x1p-52;

using Z = Complex<double>;

DEVICE double widen(float x) { return x; }
DEVICE double widen(double x) { return x; }
template <class R>
DEVICE Z widen(Complex<R> x) {
  return {x.re, x.im};
}

// The T nearest to re + i im.
template <class T>
DEVICE T make(Real<T> re, Real<T> im = 0) {
  if constexpr (is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

// The arithmetic below stays in the precision of its operands.

template <class T>
DEVICE Real<T> real(T x) {
  if constexpr (is_complex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
DEVICE Real<T> imag(T x) {
  if constexpr (is_complex<T>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class T>
DEVICE T conj(T x) {
  return make<T>(real(x), -imag(x));
}

template <class T>
DEVICE Real<T> abs2(T x) {
  return is_complex<T> ? real(x) * real(x) + imag(x) * imag(x) : real(x) * real(x);
}

template <class T>
DEVICE Real<T> modulus(T x) {
  return is_complex<T> ? hypot(real(x), imag(x)) : fabs(real(x));
}

template <class T>
DEVICE bool is_zero(T x) {
  return real(x) == 0 && imag(x) == 0;
}

template <class R>
DEVICE Complex<R> operator-(Complex<R> a) {
  return {-a.re, -a.im};
}
template <class R>
DEVICE Complex<R> operator+(Complex<R> a, Complex<R> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class R>
DEVICE Complex<R> operator-(Complex<R> a, Complex<R> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class R>
DEVICE Complex<R> operator*(Real<R> a, Complex<R> b) {
  return {a * b.re, a * b.im};
}
template <class R>
DEVICE Complex<R> operator*(Complex<R> a, Real<R> b) {
  return b * a;
}
template <class R>
DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// c + a b, in fused operations.
DEVICE float mad(float a, float b, float c) { return fmaf(a, b, c); }
DEVICE double mad(double a, double b, double c) { return fma(a, b, c); }
template <class R>
DEVICE Complex<R> mad(Complex<R> a, Complex<R> b, Complex<R> c) {
  return {mad(a.re, b.re, mad(-a.im, b.im, c.re)), mad(a.re, b.im, mad(a.im, b.re, c.im))};
}

// A matrix is scaled so that its largest entry is near 1. A square below this then stands for
// something far under rounding, and is taken as zero before it can underflow.
template <class T>
constexpr Real<T> NEGLIGIBLE_SQUARE = is_single<T> ? 0x1p-80 : 0x1p-800;

// x / |x|, or 1 where x is far below even that.
template <class T>
DEVICE T phase(T x) {
  if constexpr (is_complex<T>) {
    constexpr Real<T> LEAST = is_single<T> ? 0x1p-120 : 0x1p-1000;
    const Real<T> square = abs2(x);
    return square > LEAST ? x * rsqrt(square) : T{1, 0};
  } else {
    return x < 0 ? -1 : 1;
  }
}
