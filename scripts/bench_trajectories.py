#!/usr/bin/env python3
"""Times trajectories of the transmon chain in dynamiqs, host to host, beside cueig's.

With --cpu the peer is QuTiP. Each row of the peer compiles in a process of its own, all at the same
time and outside the clock. Then the rows are timed one by one, as medians after a warm-up, and the
results compared. It needs `make pack`'s tests, or else Go.
"""

import argparse
import functools
import importlib
import itertools
import multiprocessing
import operator
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
from bench_tool import positive

SITES = {9: 2, 27: 3, 81: 4, 243: 5, 2187: 7, 19683: 9}
GPU_ROWS = [
    *(f"closed-{n}" for n in (27, 243, 2187, 19683)),
    *(f"closedgradient-{n}" for n in (27, 243)),
    *(f"open-{n}" for n in (9, 27, 81)),
    "opengradient-27",
    "ensemble-27",
    "tenfold-27",
]
CPU_ROWS = ["closed-243", "open-27"]
# 256 pulses, and ten times the slices, stand beside the peer's one pulse.
STANDS_BESIDE = {"ensemble-27": "closed-27", "tenfold-27": "closed-27"}
TIMES = np.linspace(0, 100, 1001)
TOLERANCE = 1e-9  # the peer's

Call = Callable[[], float]


def pulse_for(sites: int) -> Any:
    """Returns each drive's coefficients."""
    return 0.02 * np.sin(np.outer(np.arange(1, sites + 1), np.arange(1000) + 0.5) * np.pi / 1000)


def total(terms: Sequence[Any]) -> Any:
    """Sums operators, without starting from the number 0."""
    return functools.reduce(operator.add, terms)


def chain(lowering: Sequence[Any]) -> tuple[Any, list[Any], list[Any], list[Any]]:
    """Returns the drift, the drives, the populations and the jumps."""
    number = [a.dag() @ a for a in lowering]
    drift = [0.05 * (i % 3) * n - 0.15 * (n @ n - n) for i, n in enumerate(number)]
    drift += [0.005 * (a.dag() @ b + b.dag() @ a) for a, b in itertools.pairwise(lowering)]
    jumps = [a / 2000**0.5 for a in lowering] + [n / 1000**0.5 for n in number]
    return 2 * np.pi * total(drift), [2 * np.pi * (a + a.dag()) for a in lowering], number, jumps


def by_dynamiqs(kind: str, sites: int) -> Call:
    """Returns a call that gives what BenchmarkTrajectory logs."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # its compiler complains of being slow
    dq, jax = importlib.import_module("dynamiqs"), importlib.import_module("jax")
    dq.set_precision("double")
    dq.set_progress_meter(False)
    drift, drives, number, jumps = chain(dq.destroy(*[3] * sites))
    start, pulse = dq.fock((3,) * sites, (0,) * sites), pulse_for(sites)
    method = dq.method.Tsit5(rtol=TOLERANCE, atol=TOLERANCE)

    def solve(c: Any) -> Any:
        h = total([dq.constant(drift), *(dq.pwc(TIMES, x, a) for x, a in zip(c, drives))])
        common = {"exp_ops": number, "method": method, "save_states": False}
        if kind.startswith("open"):
            return dq.mesolve(h, jumps, start, TIMES, **common)
        return dq.sesolve(h, start, TIMES, **common)

    def merit(c: Any) -> Any:
        if kind.startswith("open"):
            return solve(c).expects[0, -1].real
        return abs(solve(c).final_state.to_jax()[3 ** (sites - 1), 0]) ** 2

    if kind.endswith("gradient"):
        slopes = jax.jit(jax.grad(merit)).lower(pulse).compile()
        return lambda: float(np.vdot(np.asarray(slopes(pulse)), pulse))
    populations = jax.jit(lambda c: solve(c).expects.real).lower(pulse).compile()
    return lambda: float(np.asarray(populations(pulse))[0, -1])


def by_qutip(kind: str, sites: int) -> Call:
    """The same for QuTiP, which has no gradients."""
    qutip = importlib.import_module("qutip")
    factors = [qutip.destroy(3), qutip.qeye(3)]
    drift, drives, number, jumps = chain(
        [qutip.tensor([factors[j != i] for j in range(sites)]).to("csr") for i in range(sites)]
    )
    driven = [[a, np.append(x, 0)] for x, a in zip(pulse_for(sites), drives)]
    h = qutip.QobjEvo([drift, *driven], tlist=TIMES, order=0)
    arguments = (h, qutip.basis([3] * sites, [0] * sites), TIMES, jumps if kind == "open" else [])
    options = {"atol": TOLERANCE, "rtol": TOLERANCE, "nsteps": 10**6}
    return lambda: float(qutip.mesolve(*arguments, e_ops=number, options=options).expect[0][-1])


@functools.cache
def prepared(row: str, cpu: bool) -> Call:
    """Returns the peer's call for a row."""
    kind, n = row.split("-")
    return (by_qutip if cpu else by_dynamiqs)(kind, SITES[int(n)])


def prepare(row: str, cpu: bool) -> None:
    """Compiles the peer's call, which stays in this process."""
    prepared(row, cpu)


def time_peer(row: str, cpu: bool, runs: int) -> tuple[float, float]:
    """Returns the median ms, and the result."""
    call, seconds = prepared(row, cpu), []
    result = call()
    for _ in range(runs):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds), result


def time_cueig(rows: Sequence[str], place: str, runs: int) -> dict[str, tuple[float, float]]:
    """Returns the same for each row. The benchmark holds its results to the known values."""
    package = Path(__file__).resolve().parent.parent / "cgo" / "cueig"
    packed = package / "cueig.test"
    command = [str(packed)] if packed.exists() else ["go", "test"]
    command += ["-test.run=^$", f"-test.benchtime={runs}x", "-test.v"]
    command += [f"-test.bench=^BenchmarkTrajectory$/on={place}/row=({'|'.join(rows)})$"]
    done = subprocess.run(command, cwd=package, stdout=subprocess.PIPE, text=True, check=False)
    times = dict(re.findall(r"row=([a-z]+-\d+)\S*\s+\d+\s.*?(\S+) median-ms", done.stdout))
    results = dict(re.findall(r"(\S+) gives (\S+)", done.stdout))
    if done.returncode != 0 or set(times) != set(rows):
        sys.exit(f"BenchmarkTrajectory did not give every figure:\n{done.stdout}")
    return {row: (float(times[row]), float(results[row])) for row in rows}


def main() -> None:
    """Prints both times of each row, and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {' '.join(GPU_ROWS)} (default: all)")
    parser.add_argument("--cpu", action="store_true", help=f"use no GPU: {' '.join(CPU_ROWS)}")
    parser.add_argument("--runs", type=positive, default=3, help="timed runs (%(default)s)")
    args = parser.parse_args()
    rows = args.rows or (CPU_ROWS if args.cpu else GPU_ROWS)
    for row in rows:
        if row not in GPU_ROWS or (args.cpu and "gradient" in row):
            parser.error(f"the peer has no row {row}")
    place, peer = ("cpu", "QuTiP") if args.cpu else ("gpu", "dynamiqs")

    spawn = multiprocessing.get_context("spawn")
    homes = {STANDS_BESIDE.get(row, row): ProcessPoolExecutor(1, spawn) for row in rows}
    wait([home.submit(prepare, row, args.cpu) for row, home in homes.items()])

    ours = time_cueig(rows, place, args.runs)
    print(f"on the {place.upper()}, host to host, medians of {args.runs}, in ms", flush=True)
    print(f"{'row':<20}{'cueig':>9}{peer:>10}{'ratio':>8}{'difference':>12}")
    failed = False
    for row in rows:
        beside, (ms, result) = STANDS_BESIDE.get(row, row), ours[row]
        timing = homes[beside].submit(time_peer, beside, args.cpu, args.runs)
        if timing.exception():
            print(f"{row:<20}{ms:9.2f}  {peer} failed: {timing.exception()!r}", flush=True)
            failed = True
            continue
        theirs, known = timing.result()
        difference = abs(result - known)
        print(f"{row:<20}{ms:9.2f}{theirs:10.1f}{theirs / ms:8.1f}{difference:12.1e}", flush=True)
        failed |= not difference < 1e4 * TOLERANCE
    if failed:
        sys.exit("a row has no peer, or the results differ")


if __name__ == "__main__":
    main()
