#!/usr/bin/env python3
"""Times a pulse's propagator and gradient in PyTorch, beside `cueig bench pulse` on the same input.

On both sides the operators are on the device, the coefficients start on the host and the results
end there. PyTorch exponentiates by eigh and by matrix_exp, and the faster counts. Times are medians
after a warm-up, and the results must agree. It needs NumPy, PyTorch and the cueig tool.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from bench_cupy import Array
from bench_tool import parse_args, positive, run_cueig

Tensor = Any
Exponential = Callable[[Tensor, float], Tensor]

CASES = ("4x10000", "9x10000", "27x10000", "81x1000")
PATIENCE = 0.5  # seconds, after which a slow method gets no more timed runs
AGREEMENT = 1e-9  # relative, in the 2-norm; rounding over 10,000 slices reaches 1e-11


def complex_array(pairs: list[Any]) -> Array:
    """Joins the tool's pairs of real numbers."""
    return np.array(pairs, np.float64).view(np.complex128)[..., 0]


def by_eigh(h: Tensor, dt: float) -> Tensor:
    """Returns exp(-i h dt) for each matrix, by diagonalising."""
    import torch  # type: ignore[import-not-found,unused-ignore]

    values, vectors = torch.linalg.eigh(h)
    return (vectors * (values * (-1j * dt)).exp().unsqueeze(1)) @ vectors.mH


def by_matrix_exp(h: Tensor, dt: float) -> Tensor:
    """Returns exp(-i h dt) for each matrix, by PyTorch's series."""
    return (h * (-1j * dt)).matrix_exp()


def run_torch(
    exponential: Exponential, operators: Tensor, c: Array, dt: float, *, gradient: bool
) -> Any:
    """Returns the propagator U, or the gradient of |tr U|^2, on the host."""
    import torch

    rows = torch.from_numpy(c).to(operators.device).requires_grad_(gradient)
    factors = exponential(torch.tensordot(rows.to(operators.dtype), operators, 1), dt)
    while len(factors) > 1:
        paired = len(factors) & ~1
        products = factors[1:paired:2] @ factors[0:paired:2]
        factors = torch.cat([products, factors[paired:]]) if len(factors) & 1 else products
    if not gradient:
        return factors[0].cpu().numpy()
    factors[0].trace().abs().square().backward()
    return rows.grad.cpu().numpy()


def time_runs(run: Callable[[], Array], runs: int) -> tuple[float, Array]:
    """Returns the median seconds after a warm-up, and the last result."""
    seconds: list[float] = []
    while len(seconds) <= runs and sum(seconds[1:]) < PATIENCE:
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), result


def compare(row: dict[str, Any], runs: int) -> None:
    """Runs PyTorch on the row's input, and prints a line for each call."""
    import torch

    n, arrays = row["n"], row["arrays"]
    matrices = complex_array(arrays["operators"]).reshape(-1, n, n).swapaxes(1, 2)
    operators = torch.from_numpy(matrices.copy()).cuda()
    c = np.array(arrays["c"], np.float64).reshape(row["slices"], -1)
    u = complex_array(arrays["propagator"]).reshape(n, n).T
    slopes = 2 * (np.trace(u).conj() * complex_array(arrays["gradient"])).real.reshape(c.shape)

    for call, ours in (("propagator", u), ("gradient", slopes)):
        times, gaps = [], []
        for exponential in (by_eigh, by_matrix_exp):
            run = partial(run_torch, exponential, operators, c, row["dt"], gradient=ours is slopes)
            seconds, theirs = time_runs(run, runs)
            times.append(seconds)
            gaps.append(np.linalg.norm(theirs - ours) / np.linalg.norm(theirs))
        seconds, gap = row["gpu"][call]["seconds"], float(np.max(gaps))
        print(
            f"{n:4} {row['slices']:7} {call:>10} {1e3 * seconds:9.3f} {1e3 * times[0]:9.2f} "
            f"{1e3 * times[1]:10.2f} {min(times) / seconds:8.2f} {gap:10.1e}",
            flush=True,
        )
        if not gap <= AGREEMENT:
            sys.exit(f"the results should agree to {AGREEMENT}")


def case(text: str) -> tuple[int, int]:
    """Parses ORDERxSLICES."""
    n, slices = text.split("x")
    return positive(n), positive(slices)


def main() -> None:
    """Prints the times of each case, and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=case, help=f"ORDERxSLICES ({' '.join(CASES)})")
    args = parse_args(parser, runs=7)

    cases = args.cases or map(case, CASES)
    words = ("pulse", "--arrays", "--no-check")  # the results are held against PyTorch's instead
    rows = [run_cueig(args, *words, n=n, slices=slices) for n, slices in cases]
    print(f"{rows[0]['card']}, complex128, host to host, ms, median of up to {args.runs}")
    print("   n  slices       call     cueig      eigh matrix_exp speed-up difference")
    for row in rows:
        compare(row, args.runs)


if __name__ == "__main__":
    main()
