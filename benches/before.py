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
from collections.abc import Callable, Sequence

import taquin

ROOT = pathlib.Path(__file__).parents[1]
NOW, BEFORE = ROOT / "target/release/taquin", pathlib.Path(sys.argv[1])
TWO_THREADS = ("--threads", "2")
MULTI = (*TWO_THREADS, "--metric", "multi")
ASTAR = ("--threads", "1", "--algorithm", "astar")
# A row is repeated up to 15 times, but not once it has taken this many seconds.
SECONDS_A_ROW = 30


def solve(program: pathlib.Path, boards: pathlib.Path, options: Sequence[str]) -> list[int]:
    printed = subprocess.check_output([program, "solve", *options, "--file", boards])
    return [int(line.split(maxsplit=1)[0]) for line in printed.splitlines()]


def timed(work: Callable[[], list[int]]) -> tuple[float, list[int]]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def compare(
    name: str,
    boards: pathlib.Path,
    options: Sequence[str] = TWO_THREADS,
    now: Callable[[], list[int]] | None = None,
) -> None:
    """Prints the medians of each one's seconds, and of the ratios of neighbouring runs."""
    pairs, began = [], time.perf_counter()
    while len(pairs) < 15 and time.perf_counter() < began + SECONDS_A_ROW:
        before, lengths = timed(functools.partial(solve, BEFORE, boards, options))
        after, ours = timed(now or functools.partial(solve, NOW, boards, options))
        assert ours == lengths
        pairs.append((before, after, before / after))
    before, after, ratio = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name:32} {before:6.2f} s {after:6.2f} s {ratio:6.2f}x", flush=True)


def reference_rows(scratch: pathlib.Path) -> None:
    folder = ROOT.parent / "shared/boards"
    if not folder.exists():
        return
    compare("hard80", folder / "hard80.txt")
    compare("hard80 by A*", folder / "hard80.txt", ASTAR)
    compare("stubborn", folder / "stubborn.txt")
    lines = (folder / "korf50.txt").read_text().splitlines()
    scratch.write_text("\n".join(line for line in lines if int(line.split("#")[1]) <= 101))
    subprocess.run([f"{NOW}-pdb", "build", "5x5", "--every-goal"], check=True, capture_output=True)
    compare("korf50 of at most 101 moves", scratch)


def seeded_rows(scratch: pathlib.Path) -> None:
    def scrambled(count: int, *options: str) -> pathlib.Path:
        command = [NOW, "scramble", "--seed", "1", "--count", str(count), *options]
        scratch.write_bytes(subprocess.check_output(command))
        return scratch

    # Easy boards take so little search that handing them between threads shows.
    compare("50000 of 20 moves", scrambled(50_000, "--distance", "20"))
    for size, count in [("3x3", 100_000), ("5x3", 500), ("8x2", 100), ("4x4", 20_000)]:
        compare(f"{count} of {size}", scrambled(count, "--size", size))
    uniform = taquin.scramble(20_000, seed=1)
    compare(
        "those by distances",
        scratch,
        now=lambda: taquin.Solver(threads=2).distances(uniform).tolist(),
    )
    for size, count in [("3x3", 10_000), ("4x3", 500), ("4x4", 2000)]:
        compare(f"{count} of {size}, multi-tile", scrambled(count, "--size", size), MULTI)


with tempfile.TemporaryDirectory() as temporary:
    reference_rows(pathlib.Path(temporary, "boards"))
    seeded_rows(pathlib.Path(temporary, "boards"))
