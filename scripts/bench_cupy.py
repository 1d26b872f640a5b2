#!/usr/bin/env python3
"""Times CuPy's eigh from host array to host array, beside `cueig bench --host` on the same matrix.

Both are warmed up and checked, and the times are medians. It needs NumPy, CuPy and the cueig tool.
"""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from bench_tool import TYPES, parse_args, positive, run_cueig
from numpy.typing import NDArray

Array = NDArray[Any]

SEED = 1  # as in internal/bench
RATIO_LIMIT = 30  # on LAPACK's error ratios
CHECKED_PAIRS = 64


def mix(x: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Returns output number x of the SplitMix64 generator."""
    x = (x + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)


def random_matrix(n: int, dtype: str) -> Array:
    """Returns the matrix of testmat.Random, whose entries are hashes of their places."""
    a: Array = np.empty((n, n), dtype)
    key = mix(np.array([SEED], np.uint64))
    j = np.arange(n, dtype=np.uint64)
    rows = 8  # at a time, so that the temporaries stay in the cache

    def part(place: NDArray[np.uint64]) -> Array:
        return (mix(key + place).view(np.int64) >> 11) * 2.0**-52

    def fill(top: int) -> None:
        i, block = j[top : top + rows, None], a[top : top + rows]
        place = np.maximum(i, j) << np.uint64(32) | np.minimum(i, j) << np.uint64(1)
        block.real[...] = part(place)
        if np.iscomplexobj(a):
            side = np.sign(i.astype(np.float64) - j)
            block.imag[...] = side * part(place | np.uint64(1))

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(0, n, rows)))
    return a


def time_cupy(a: Array, runs: int) -> tuple[list[float], Array, Array]:
    """Returns the seconds of each run after a warm-up, and the last run's values and vectors."""
    import cupy  # type: ignore[import-not-found,import-untyped,unused-ignore]

    seconds: list[float] = []
    for _ in range(1 + runs):
        result: list[Array] = []  # the last one is freed outside the clock
        start = time.perf_counter()
        result.extend(x.get() for x in cupy.linalg.eigh(cupy.asarray(a)))
        seconds.append(time.perf_counter() - start)
    return seconds[1:], result[0], result[1]


def error_ratios(a: Array, values: Array, vectors: Array) -> tuple[float, float]:
    """Returns LAPACK's residual and orthogonality ratios, over pairs spread across the spectrum."""
    n = len(a)
    pairs = np.linspace(0, n - 1, min(n, CHECKED_PAIRS)).astype(int)
    v = vectors[:, pairs].astype(np.result_type(a, np.float64))
    gram = v.conj().T @ vectors
    gram[np.arange(len(pairs)), pairs] -= 1
    unit = n * float(np.finfo(a.dtype).eps)
    residual = np.linalg.norm(a @ v - v * values[pairs], 1) / np.linalg.norm(a, 1)
    return float(residual) / unit, float(np.linalg.norm(gram.T, 1)) / unit


def main() -> None:
    """Prints both times and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=positive, default=10240, help="the order (%(default)s)")
    parser.add_argument("--type", choices=TYPES, default="float64")
    args = parse_args(parser, runs=3)

    row = run_cueig(args, "--host", n=args.n, type=args.type)
    ours, errors = row["ours"]["seconds"], row["ours"]["errors"]
    print(f"{row['card']}, {args.type}, n = {args.n}, host to host, median of {args.runs}")
    print(
        f"cueig {1e3 * ours:10.1f} ms   residual {errors['residual']:.2g}, "
        f"orthogonality {errors['orthogonality']:.2g}, by {row['algorithm']}",
        flush=True,
    )

    a = random_matrix(args.n, args.type)
    seconds, values, vectors = time_cupy(a, args.runs)
    theirs = statistics.median(seconds)
    residual, orthogonality = error_ratios(a, values, vectors)
    print(
        f"CuPy  {1e3 * theirs:10.1f} ms   residual {residual:.2g}, "
        f"orthogonality {orthogonality:.2g}, over {min(args.n, CHECKED_PAIRS)} pairs"
    )
    if not (residual < RATIO_LIMIT and orthogonality < RATIO_LIMIT):
        sys.exit(f"CuPy's error ratios should be under {RATIO_LIMIT}")
    tolerance = 1000 * float(np.finfo(a.dtype).eps)
    if not np.allclose(values[[0, -1]], row["ends"], rtol=tolerance, atol=0):
        sys.exit(f"the spectra differ: cueig's spans {row['ends']}, CuPy's {values[[0, -1]]}")
    print(f"CuPy's time over cueig's: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
