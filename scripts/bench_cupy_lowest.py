#!/usr/bin/env python3
"""Times CuPy's eigsh on spin models, beside EigenOperator, at a residual of 1e-9.

CuPy starts with its matrix on the device, and leaves its vectors there. cueig goes from the operator
to vectors on the host. With --cpu the peer is SciPy. Both sides are warmed up, the times are medians,
and both results are checked with the peer's matrix. It needs `make pack`'s tests, or else Go.
"""

import argparse
import importlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from bench_tool import positive

RESIDUAL = 1e-9
ROWS: dict[str, list[tuple[str, int, tuple[int, ...]]]] = {
    "gpu": [
        ("ising", 20, (1, 10)),
        ("ising", 24, (1, 10)),
        ("heisenberg", 24, (10,)),
    ],
    "cpu": [("ising", 18, (10,)), ("heisenberg", 18, (10,))],
}


class Peer:
    """CuPy or SciPy, which have the same interface."""

    def __init__(self, place: str) -> None:
        self.on_gpu = place == "gpu"
        self.name = "CuPy" if self.on_gpu else "SciPy"
        scipy = "cupyx.scipy" if self.on_gpu else "scipy"
        self.xp = importlib.import_module("cupy" if self.on_gpu else "numpy")
        self.sparse = importlib.import_module(f"{scipy}.sparse")
        self.linalg = importlib.import_module(f"{scipy}.sparse.linalg")

    def matrix(self, model: str, sites: int) -> Any:
        """Returns the open Ising chain at J = h = 1, or the Heisenberg ring, in compressed rows."""
        xp, n = self.xp, 1 << sites
        state = xp.arange(n, dtype=np.int32)
        bonds = [(i, (i + 1) % sites) for i in range(sites - (model == "ising"))]
        flips = [1 << i for i in range(sites)]
        if model == "heisenberg":
            flips = [1 << i | 1 << j for i, j in bonds]
        columns = state[:, None] ^ xp.asarray([0, *flips], dtype=np.int32)
        values = xp.full(columns.shape, -1.0)
        values[:, 0] = 0
        for bond, (i, j) in enumerate(bonds):
            unlike = (state >> i ^ state >> j) & 1
            if model == "ising":
                values[:, 0] += 2 * unlike - 1
            else:
                values[:, 0] += 0.25 - 0.5 * unlike
                values[:, 1 + bond] = 0.5 * unlike
        stored = values != 0
        starts = xp.zeros(n + 1, dtype=np.int32)
        starts[1:] = stored.sum(axis=1).cumsum()
        h = self.sparse.csr_matrix((values[stored], columns[stored], starts), shape=(n, n))
        h.sort_indices()
        return h

    def solve(self, h: Any, k: int, norm: float) -> tuple[float, Any, Any]:
        """Returns the ms and the pairs. SciPy's tolerance is relative to each value."""
        start = time.perf_counter()
        tolerance = RESIDUAL if self.on_gpu else RESIDUAL / norm
        values, vectors = self.linalg.eigsh(h, k=k, which="SA", tol=tolerance)
        float(vectors[0, 0])  # which waits for the device
        return 1e3 * (time.perf_counter() - start), values, vectors

    def errors(self, h: Any, values: Any, vectors: Any) -> tuple[float, float]:
        """Returns the largest residual, and the largest entry of I - V'V."""
        xp = self.xp
        values, vectors = xp.asarray(values), xp.asarray(vectors)
        columns = map(xp.ascontiguousarray, vectors.T)
        residuals = [float(xp.linalg.norm(h @ v - w * v)) for w, v in zip(values, columns)]
        return float(np.max(residuals)), float(abs(vectors.T @ vectors - xp.eye(len(values))).max())


def run_cueig(name: str, k: int, runs: int) -> tuple[float, Any, Any]:
    """Returns the ms of one case of BenchmarkLowest, and its pairs."""
    package = Path(__file__).resolve().parent.parent / "cgo" / "cueig"
    packed = package / "cueig.test"
    command = [str(packed)] if packed.exists() else ["go", "test"]
    command += ["-test.run=^$", f"-test.benchtime={runs}x", f"-test.bench=^BenchmarkLowest$/{name}"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pairs"
        environment = os.environ | {"CUEIG_PAIRS": str(path)}
        done = subprocess.run(
            command, cwd=package, env=environment, stdout=subprocess.PIPE, text=True, check=False
        )
        found = re.search(r"(\S+) median-ms", done.stdout)
        if done.returncode != 0 or not found:
            raise ValueError(f"BenchmarkLowest gave no figure:\n{done.stdout}")
        pairs = np.fromfile(path)
    return float(found[1]), pairs[:k], pairs[k:].reshape(k, -1).T


def compare(peer: Peer, h: Any, name: str, k: int, runs: int) -> str:
    """Returns one row of the table."""
    ours, values, vectors = run_cueig(name, k, runs)
    residual, skew = peer.errors(h, values, vectors)
    if not (residual <= RESIDUAL and skew <= 1e-11):
        raise ValueError(f"cueig has a residual of {residual:.1e}, and V'V is off by {skew:.1e}")
    solves = []
    for _ in range(runs):
        ms, levels, states = peer.solve(h, k, -values[0])
        solves.append(ms)
    theirs, their_residual = statistics.median(solves), peer.errors(h, levels, states)[0]
    excess = np.sort(levels.tolist()) - values
    if not excess.min() > -1e-8:
        raise ValueError(f"cueig has {values}, but {peer.name} {levels}")
    return (
        f"cueig {ours:.1f} ms (residual {residual:.0e}), "
        f"{peer.name} {theirs:.1f} ms ({their_residual:.0e}); ratio {theirs / ours:.2f}"
        + (f"; {peer.name} missed a level" if excess.max() > 1e-8 else "")
    )


def main() -> None:
    """Prints both times of each case, and the peer's over cueig's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="use no GPU on either side")
    parser.add_argument("--runs", type=positive, default=2, help="timed runs (%(default)s)")
    args = parser.parse_args()
    place = "cpu" if args.cpu else "gpu"
    peer, failed = Peer(place), False
    print(f"float64, on the {place.upper()}, median of {args.runs}")
    for model, sites, counts in ROWS[place]:
        h = peer.matrix(model, sites)
        if peer.on_gpu:
            peer.xp.get_default_memory_pool().free_all_blocks()
        for k in counts:
            peer.solve(peer.matrix(model, 12), k, sites)
            try:
                row = compare(peer, h, f"on={place}/{model}={sites}/k={k}$", k, args.runs)
            except ValueError as fault:
                row, failed = f"FAILED: {fault}", True
            print(f"{model} {sites}, lowest {k}: {row}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
