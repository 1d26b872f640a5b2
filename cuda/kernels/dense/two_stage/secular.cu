// The eigenpairs of D + rho z z' after deflation. A warp owns one root, or one pole.
//
// The eigenvalues are the roots of f(x) = 1 / rho + sum of z[i]^2 / (d[i] - x), one above each
// pole. A root is held as an offset from the nearer pole, so that every d[i] - x is known to full
// relative accuracy.
#include "kernels/common/reciprocal.cuh"
#include "kernels/dense/two_stage/merge.cuh"

// The kept part of the merge that owns a position.
struct Equation {
  cueig_node node;
  int size, index;
  const double *d;

  DEVICE Equation(const cueig_merge_args &args, int position)
      : node(node_at(args.level, position)),
        size(position < args.t.n ? args.deflations[node.index].kept : 0),
        index(position - node.lo),
        d(args.poles + node.lo) {}
};

// Some of f's terms, and their derivative.
struct Terms {
  double value = 0, slope = 0;

  DEVICE Terms(const double *d, const double *z, int first, int last, double origin,
               double offset) {
#pragma unroll 4
    for (int i = first + lane_index(); i < last; i += WARP) {
      const double ratio = z[i] * reciprocal((d[i] - origin) - offset);
      value = fma(z[i], ratio, value);
      slope = fma(ratio, ratio, slope);
    }
    value = warp_sum(value);
    slope = warp_sum(slope);
  }
};

// The root of c - near / x + far / (gap - x): between its poles, or else the positive one.
DEVICE double model_root(double c, double near, double far, double gap, bool between) {
  const double b = c * gap + near + far, skew = c * gap - near + far;
  const double root = copysign(sqrt(skew * skew + 4 * near * far), between ? -1.0 : 1.0);
  return (b > 0) == (root > 0) ? (b + root) / (2 * c) : 2 * near * gap / (b - root);
}

// Each step fits one pole to the terms on either side of the root (Li's "middle way"), and takes
// about five steps. If it dawdles, every other step halves the exponent's range instead.
KERNEL(find_roots, cueig_merge_args, THREADS) {
  constexpr int PATIENCE = 12, MAX_STEPS = PATIENCE + 2 * 64;
  const int p = warp_position();
  const Equation eq(args, p);
  if (eq.index >= eq.size) return;
  const double *d = eq.d, *z = args.z + eq.node.lo;
  const double rho = coupling(args, eq.node);
  const bool between = eq.index + 1 < eq.size;
  const int split = between ? eq.index + 1 : eq.index;  // the first pole of the right-hand terms

  double origin = d[eq.index],
         offset = between ? (d[split] - origin) / 2 : rho * z[eq.index] * z[eq.index];
  // The root's distance from the origin lies between these. The sum of z^2 is at most 2.
  double nearest = 0x1p-200 * *args.t.norm, farthest = between ? offset : 2.5 * rho;
  for (int step = 0; eq.size > 1 && step < MAX_STEPS; step++) {
    const Terms left(d, z, 0, split, origin, offset), right(d, z, split, eq.size, origin, offset);
    const double f = 1 / rho + left.value + right.value;
    const double to_left = (d[split - 1] - origin) - offset,
                 to_right = (d[split] - origin) - offset;
    if (step == 0 && between && f < 0) {
      origin = d[split];
      offset = -offset;
    }
    (f * offset > 0 ? farthest : nearest) = fabs(offset);

    const double c = f - to_left * left.slope - to_right * right.slope;
    const double weights[] = {to_left * to_left * left.slope, to_right * to_right * right.slope};
    const double gap = d[split] - d[split - 1];
    const double next = origin == d[split] ? model_root(c, weights[1], weights[0], -gap, between)
                                           : model_root(c, weights[0], weights[1], gap, between);
    const double distance = offset > 0 ? next : -next;
    const bool inside = distance > nearest && distance < farthest;
    const bool converged =
        fabs(f) <= 4 * args.t.ulp * (1 / rho + fabs(left.value) + fabs(right.value)) ||
        farthest - nearest <= 2 * args.t.ulp * farthest;
    if (inside && (converged || step < PATIENCE || step % 2)) {
      offset = next;
    } else if (!converged) {
      offset = copysign(sqrt(nearest * farthest), offset);
    }
    if (converged) break;
  }
  if (lane_index() > 0) return;
  args.origins[p] = origin;
  args.offsets[p] = offset;
  args.values[p] = origin + offset;
}

// The z, up to a factor, for which the computed roots are exact. Vectors made from it are
// orthogonal however close the roots (Gu and Eisenstat).
KERNEL(fit_weights, cueig_merge_args, THREADS) {
  const int p = warp_position();
  const Equation eq(args, p);
  if (eq.index >= eq.size) return;
  const double *origins = args.origins + eq.node.lo, *offsets = args.offsets + eq.node.lo;
  const double pole = eq.d[eq.index];
  double product = 1;
#pragma unroll 4
  for (int j = lane_index(); j < eq.size; j += WARP) {
    product *= ((origins[j] - pole) + offsets[j]) * reciprocal(j == eq.index ? 1 : eq.d[j] - pole);
  }
  product = warp_reduce(product, [](double a, double b) { return a * b; });
  if (lane_index() == 0) args.weights[p] = copysign(sqrt(product), args.z[p]);
}

// Chebyshev's polynomial of degree k.
DEVICE double chebyshev(int k, double t) {
  double value = 1, next = t;
  for (; k > 0; k--) {
    const double after = fma(2 * t, next, -value);
    value = next;
    next = after;
  }
  return value;
}

// A root's vector is z[i] / (d[i] - x), normalised, with its rows in the order of the slots.
template <class R>
DEVICE void form_vectors(const cueig_merge_args &args) {
  if (warp_position() >= args.count) return;
  const int p = args.first + warp_position(), lane = lane_index();
  const Equation eq(args, p);
  if (eq.index >= eq.size) return;
  const double *weights = args.weights + eq.node.lo, origin = args.origins[p],
               offset = args.offsets[p];
  const auto component = [&](int i) {
    return weights[i] * reciprocal((eq.d[i] - origin) - offset);
  };
  double square = 0;
#pragma unroll 4
  for (int i = lane; i < eq.size; i += WARP) square += abs2(component(i));
  const double scale = 1 / sqrt(warp_sum(square));

  R *__restrict__ vector = static_cast<R *>(args.secular) + warp_position() * args.secular_ld;
  for (int half = 0; half < (args.is_small ? 1 : 2); half++, vector += args.secular_ld / 2) {
    cueig_slots near = {0, args.deflations[eq.node.index].reaching[half]};
    if (args.terms) {
      const cueig_group &group = args.groups[eq.index / args.group_roots];
      const double t = ((origin - group.centre) + offset) / group.radius;
      if (lane < args.terms) vector[lane] = chebyshev(lane, t) * scale / group.radius;
      near = group.near[half];
    }
    const int *members = args.members[half] + eq.node.lo + near.first;
#pragma unroll 4
    for (int i = lane; i < near.count; i += WARP)
      vector[args.terms + i] = component(members[i]) * scale;
  }
}

REAL_KERNELS(form_vectors, cueig_merge_args, THREADS)
