// The eigenpairs of D + rho z z' after deflation. A group of lanes owns one root, or one pole.
//
// The eigenvalues are the roots of f(x) = 1 / rho + sum of z[i]^2 / (d[i] - x), one above each
// pole. A root is held as an offset from the nearer pole, so that every d[i] - x is known to full
// relative accuracy.
#include "kernels/common/reciprocal.cuh"
#include "kernels/dense/two_stage/merge.cuh"

// The kept part of the merge that owns a position.
struct Equation {
  const cueig_merge_args args;
  const Lanes lanes;
  const int position;
  const cueig_node node = node_at(args.level, position);
  const int size = position < args.t.n ? args.deflations[node.index].kept : 0;
  const int index = position - node.lo;
  const double *const d = args.poles + node.lo;

  DEVICE explicit Equation(const cueig_merge_args &all, int first = 0)
      : args(own_part(all)), lanes(all.lanes), position(first + lanes.position) {}

  // Entry i of this root's vector, up to a factor.
  DEVICE auto components() const {
    return [d = d, weights = args.weights + node.lo, origin = args.origins[position],
            offset = args.offsets[position]](int i) {
      return weights[i] * reciprocal((d[i] - origin) - offset);
    };
  }
};

// Some of f's terms, and their derivative.
struct Terms {
  double value = 0, slope = 0;

  DEVICE Terms(const Equation &eq, int first, int last, double origin, double offset) {
    const double *z = eq.args.z + eq.node.lo;
#pragma unroll 4
    for (int i = first + eq.lanes.rank; i < last; i += eq.lanes.count) {
      const double ratio = z[i] * reciprocal((eq.d[i] - origin) - offset);
      value = fma(z[i], ratio, value);
      slope = fma(ratio, ratio, slope);
    }
  }

  DEVICE void add_up(const Lanes &lanes) {
    value = lanes.sum(value);
    slope = lanes.sum(slope);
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
DEVICE void find_root(const Equation &eq) {
  constexpr int PATIENCE = 12, MAX_STEPS = PATIENCE + 2 * 64;
  const cueig_merge_args &args = eq.args;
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
    Terms left(eq, 0, split, origin, offset), right(eq, split, eq.size, origin, offset);
    left.add_up(eq.lanes);
    right.add_up(eq.lanes);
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
  if (eq.lanes.rank > 0) return;
  args.origins[eq.position] = origin;
  args.offsets[eq.position] = offset;
  args.values[eq.position] = origin + offset;
}

KERNEL(find_roots, cueig_merge_args, THREADS) { find_root(Equation(args)); }

// The z, up to a factor, for which the computed roots are exact. Vectors made from it are
// orthogonal however close the roots (Gu and Eisenstat).
//
// Its square is the product of (root j - pole) / (d[j] - pole). Most of these are 1 + t for a small
// t, and would each bring a few roundings. So their product is kept as its excess over 1.
KERNEL(fit_weights, cueig_merge_args, THREADS) {
  const Equation eq(args);
  if (eq.index >= eq.size) return;
  const double *origins = eq.args.origins + eq.node.lo, *offsets = eq.args.offsets + eq.node.lo;
  const double pole = eq.d[eq.index];
  double product = 1, excess = 0;
#pragma unroll 4
  for (int j = eq.lanes.rank; j < eq.size; j += eq.lanes.count) {
    const double inverse = reciprocal(j == eq.index ? 1 : eq.d[j] - pole);
    const double t = ((origins[j] - eq.d[j]) + offsets[j]) * inverse;
    const double next = excess + fma(excess, t, t);
    if (j != eq.index && fabs(next) < 0.25) {
      excess = next;
    } else {
      product = fma(product, excess, product) * ((origins[j] - pole) + offsets[j]) * inverse;
      excess = 0;
    }
  }
  product =
      eq.lanes.reduce(fma(product, excess, product), [](double a, double b) { return a * b; });
  if (eq.lanes.rank == 0)
    eq.args.weights[eq.position] = copysign(sqrt(product), eq.args.z[eq.position]);
}

// A root's vector is z[i] / (d[i] - x), times this.
KERNEL(find_scales, cueig_merge_args, THREADS) {
  const Equation eq(args);
  if (eq.index >= eq.size) return;
  const auto component = eq.components();
  double square = 0;
#pragma unroll 4
  for (int i = eq.lanes.rank; i < eq.size; i += eq.lanes.count) square += abs2(component(i));
  square = eq.lanes.sum(square);
  if (eq.lanes.rank == 0) eq.args.scales[eq.position] = 1 / sqrt(square);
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

// For a large merge: a warp writes out a root's vector, with its rows in the order of the slots.
template <class R>
DEVICE void form_vectors(const cueig_merge_args &args) {
  const Equation eq(args, args.first);
  const int lane = lane_index();
  if (eq.lanes.position >= args.count) return;
  const double origin = args.origins[eq.position], offset = args.offsets[eq.position];
  const double scale = args.scales[eq.position];
  const auto component = eq.components();

  R *__restrict__ vector = static_cast<R *>(args.secular) + eq.lanes.position * args.secular_ld;
#pragma unroll
  for (int half = 0; half < 2; half++, vector += args.secular_ld / 2) {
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
