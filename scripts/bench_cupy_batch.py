#!/usr/bin/env python3
"""Times CuPy's eigh on a batch, host to host, beside `cueig bench batch --host` on the same one.

Both are warmed up and have every member checked, and the times are medians. cueig reuses its
result's storage. CuPy is timed as it is usually called, into new arrays, and with reused ones too.
It needs NumPy, CuPy and the cueig tool.
"""

import argparse
import statistics
import sys
import time

import numpy as np
from bench_cupy import RATIO_LIMIT, Array, mix
from bench_tool import TYPES, parse_args, positive, run_cueig


def random_batch(n: int, count: int, dtype: str) -> Array:
    """Returns the matrices of testmat.Random with the seeds 1 to count."""
    keys = mix(np.arange(1, count + 1, dtype=np.uint64))[:, None]
    rows, columns = np.tril_indices(n)
    places = rows.astype(np.uint64) << np.uint64(32) | columns.astype(np.uint64) << np.uint64(1)

    def part(which: int) -> Array:
        return (mix(keys + (places | np.uint64(which))).view(np.int64) >> 11) * 2.0**-52

    a: Array = np.empty((count, n, n), dtype)
    lower = part(0) + 1j * (part(1) * (rows != columns)) if np.iscomplexobj(a) else part(0)
    a[:, columns, rows] = lower.conj()
    a[:, rows, columns] = lower
    return a


def time_cupy(a: Array, runs: int, reuse: bool) -> tuple[float, Array, Array]:
    """Returns the median seconds after a warm-up, and the values and vectors."""
    import cupy  # type: ignore[import-not-found,import-untyped,unused-ignore]

    storage = np.empty(a.shape[:2], a.real.dtype), np.empty_like(a)
    seconds: list[float] = []
    for _ in range(1 + runs):
        result: list[Array] = []  # the last one is freed outside the clock
        start = time.perf_counter()
        for x, out in zip(cupy.linalg.eigh(cupy.asarray(a)), storage, strict=True):
            result.append(cupy.ascontiguousarray(x).get(out=out) if reuse else x.get())
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), result[0], result[1]


def worst_ratios(a: Array, values: Array, vectors: Array) -> tuple[float, float]:
    """Returns LAPACK's residual and orthogonality ratios, each for the worst member."""

    def norms(x: Array) -> Array:
        sums: Array = np.abs(x).sum(axis=1).max(axis=1)
        return sums

    n = a.shape[1]
    v = vectors.astype(np.result_type(a, np.float64), copy=False)
    unit = n * float(np.finfo(a.dtype).eps)
    residual = norms(a @ v - v * values[:, None, :]) / norms(a)
    orthogonality = norms(v.conj().transpose(0, 2, 1) @ v - np.eye(n))
    return float(residual.max()) / unit, float(orthogonality.max()) / unit


def main() -> None:
    """Prints both times and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=positive, default=27, help="the order (%(default)s)")
    parser.add_argument("--count", type=positive, default=16384, help="members (%(default)s)")
    parser.add_argument("--type", choices=TYPES, default="complex128")
    args = parse_args(parser, runs=7)

    def show(name: str, seconds: float, residual: float, orthogonality: float) -> None:
        errors = f"residual {residual:.2g}, orthogonality {orthogonality:.2g}"
        print(f"{name:5} {1e3 * seconds:10.1f} ms   {errors}", flush=True)

    row = run_cueig(args, "batch", "--host", n=args.n, count=args.count, type=args.type)
    ours, errors = row["ours"]["seconds"], row["ours"]["errors"]
    case = f"{args.count} of {args.type}, n = {args.n}"
    print(f"{row['card']}, {case}, host to host, median of {args.runs}")
    show("cueig", ours, errors["residual"], errors["orthogonality"])

    a = random_batch(args.n, args.count, args.type)
    reusing = time_cupy(a, args.runs, reuse=True)[0]
    theirs, values, vectors = time_cupy(a, args.runs, reuse=False)
    residual, orthogonality = worst_ratios(a, values, vectors)
    show("CuPy", theirs, residual, orthogonality)
    if not (residual < RATIO_LIMIT and orthogonality < RATIO_LIMIT):
        sys.exit(f"CuPy's error ratios should be under {RATIO_LIMIT}")
    ends, tolerance = values.flat[[0, -1]], 1000 * float(np.finfo(a.dtype).eps)
    if not np.allclose(ends, row["ends"], rtol=0, atol=tolerance * np.abs(values).max()):
        sys.exit(f"the batches differ: cueig's values end in {row['ends']}, CuPy's in {ends}")
    print(f"CuPy's time over cueig's: {theirs / ours:.2f}")
    print(f"with its arrays reused, CuPy takes {1e3 * reusing:.1f} ms: {reusing / ours:.2f}")


if __name__ == "__main__":
    main()
