"""What the benchmarks against Python's libraries share: their flags, and running `cueig bench`."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

TYPES = ("float32", "float64", "complex64", "complex128")


def positive(text: str) -> int:
    """Parses a count."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def find_tool() -> str | None:
    """Looks where `make pack` and `make` put the tool, and then on the PATH."""
    root = Path(__file__).resolve().parent.parent
    places = (root / "cueig", root / "build" / "cueig", "cueig")
    return next(filter(None, (shutil.which(str(place)) for place in places)), None)


def parse_args(parser: argparse.ArgumentParser, *, runs: int) -> argparse.Namespace:
    """Adds --runs and --cueig to a benchmark's own flags, and parses them all."""
    parser.add_argument("--runs", type=positive, default=runs, help="timed runs (%(default)s)")
    parser.add_argument("--cueig", default=find_tool(), help="the tool's path")
    args = parser.parse_args()
    if not args.cueig or not shutil.which(args.cueig):
        parser.error("the cueig tool was not found: run make, or give its path with --cueig")
    return args


def run_cueig(args: argparse.Namespace, *words: str, **flags: int | str) -> dict[str, Any]:
    """Returns the one row of `cueig bench`, which fails if a result that it checks is wrong."""
    command = [args.cueig, "bench", *words, "--json", "--no-peer", f"--runs={args.runs}"]
    command += [f"--{name}={value}" for name, value in flags.items()]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)  # the tool has said why
    row: dict[str, Any] = json.loads(done.stdout)
    return row
