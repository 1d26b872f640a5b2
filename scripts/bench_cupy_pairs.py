#!/usr/bin/env python3
"""Times V'BV and V f(W) V' in CuPy, host to host, beside Elements and Function on the same input.

With --cpu the peer is NumPy: set CUEIG_LAPACK to the BLAS that it uses. Both sides are warmed up
and checked, and the times are medians. It needs `make pack`'s tests, or else Go.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench_cupy import Array, random_matrix
from bench_tool import positive


def run_cueig(place: str, n: int, call: str, runs: int) -> tuple[float, float]:
    """Returns the ms of BenchmarkPairs, and the first element of the product that it checks."""
    package = Path(__file__).resolve().parent.parent / "cgo" / "cueig"
    packed = package / "cueig.test"
    command = [str(packed)] if packed.exists() else ["go", "test"]
    command += ["-test.run=^$", f"-test.benchtime={runs}x", "-test.v"]
    command += [f"-test.bench=^BenchmarkPairs$/on=(?i){place}/n={n}$/call={call}"]
    done = subprocess.run(command, cwd=package, stdout=subprocess.PIPE, text=True, check=False)
    found = re.search(r"(\S+) first\s+(\S+) median-ms", done.stdout)
    if done.returncode != 0 or not found:
        sys.exit(f"BenchmarkPairs gave no figure for {place}, n = {n}:\n{done.stdout}")
    return float(found[2]), float(found[1])


def sine_transform(n: int) -> Array:
    """Returns the benchmark's vectors."""
    period: Array = np.sqrt(2 / (n + 1)) * np.sin(np.pi * np.arange(2 * (n + 1)) / (n + 1))
    index = np.arange(1, n + 1)
    return np.take(period, np.outer(index, index) % len(period))


def median_ms(call: Callable[[], Array], runs: int) -> tuple[float, Array]:
    """Returns the median after a warm-up, and the last result."""
    seconds: list[float] = []
    for _ in range(1 + runs):
        result: list[Array] = []  # the last one is freed outside the clock
        start = time.perf_counter()
        result.append(call())
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[1:]), result[0]


def main() -> None:
    """Prints both times of each call, and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, choices=(2000, 10240), help="10240, or 2000 with --cpu")
    parser.add_argument("--cpu", action="store_true", help="use no GPU on either side")
    parser.add_argument("--runs", type=positive, default=5, help="timed runs (%(default)s)")
    args = parser.parse_args()
    n = args.n or (2000 if args.cpu else 10240)
    place, peer = ("cpu", "NumPy") if args.cpu else ("gpu", "CuPy")

    send: Callable[[Array], Array] = np.asarray
    fetch: Callable[[Array], Array] = np.asarray
    if not args.cpu:
        import cupy  # type: ignore[import-not-found,import-untyped,unused-ignore]

        send, fetch = cupy.asarray, cupy.asnumpy

    v, b, f = sine_transform(n), random_matrix(n, "float64"), np.cos(np.arange(n, dtype=float))
    x = b[0]

    def elements() -> Array:
        there = send(v)
        return fetch(there.T @ (send(b) @ there))

    def function() -> Array:
        there = send(v)
        return fetch((there * send(f)) @ there.T)

    print(f"float64, n = {n}, on the {place.upper()}, host to host, median of {args.runs}")
    for name, call, image in (
        ("Elements", elements, v.T @ (b @ (v @ x))),
        ("Function", function, v @ (f * (v.T @ x))),
    ):
        ours, first = run_cueig(place, n, name, args.runs)
        theirs, result = median_ms(call, args.runs)
        if not np.allclose(result @ x, image, rtol=0, atol=1e-10):
            sys.exit(f"{peer}'s {name} is wrong")
        if not np.isclose(image[0], first, rtol=1e-3):  # as Go prints it
            sys.exit(f"the results differ: cueig has {first}, {peer} {image[0]}")
        print(
            f"{name}: cueig {ours:.1f} ms, {peer} {theirs:.1f} ms; "
            f"{peer}'s time over cueig's: {theirs / ours:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
