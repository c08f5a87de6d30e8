"""`make bench-before BEFORE=program`: this build against an earlier `taquin`, in alternation.

Without the reference boards it has only the rows for seeded ones.
"""

import functools
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

import taquin

ROOT = pathlib.Path(__file__).parents[1]
NOW, BEFORE = ROOT / "target/release/taquin", pathlib.Path(sys.argv[1])


def solve(program: pathlib.Path, boards: pathlib.Path) -> bytes:
    return subprocess.check_output([program, "solve", "--threads", "2", "--file", boards])


def timed(work: Callable[[], object]) -> tuple[float, object]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def compare(name: str, boards: pathlib.Path, now: Callable[[], object] | None = None) -> None:
    """Prints the medians of each one's seconds, and of the ratios of neighbouring runs."""
    pairs = []
    for _ in range(15):
        before, answers = timed(functools.partial(solve, BEFORE, boards))
        after, ours = timed(now or functools.partial(solve, NOW, boards))
        lengths = [int(line.split()[0]) for line in answers.splitlines()]
        assert ours.tolist() == lengths if now else ours == answers
        pairs.append((before, after, before / after))
    before, after, ratio = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name:32} {before:6.2f} s {after:6.2f} s {ratio:5.2f}x", flush=True)


for name in ["hard80", "stubborn"]:
    if (path := ROOT.parent / f"shared/boards/{name}.txt").exists():
        compare(name, path)
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder, "boards")
    # Easy boards take so little search that handing them between threads shows.
    np.savetxt(path, taquin.scramble(50_000, distance=20, seed=1).reshape(-1, 16), "%d")
    compare("50000 of 20 moves", path)
    for size, count in [("3x3", 100_000), ("4x4", 20_000)]:
        uniform = taquin.scramble(count, size, seed=1).reshape(count, -1)
        np.savetxt(path, uniform, "%d")
        compare(f"{count} of {size}", path)
    compare("those by distances", path, lambda: taquin.Solver(threads=2).distances(uniform))
