"""`make bench-python`: the Python package against the command, and Ray against the package.

Arguments choose among the parts: speed, arrays, scrambles, stopping, memory, label and solve.
"""

import os
import pathlib
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import taquin

ROOT = pathlib.Path(__file__).parents[1]
# For each cell of 4x4 and each of `taquin.MOVES`, where the blank goes. At an edge it stays.
NEIGHBOURS = np.array(
    [
        [
            4 * min(max(row + down, 0), 3) + min(max(column + right, 0), 3)
            for down, right in [(1, 0), (0, -1), (0, 1), (-1, 0)]
        ]
        for row in range(4)
        for column in range(4)
    ]
)


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def speed() -> None:
    for size, count in [("4x4", 2000), ("4x4", 20_000), ("3x3", 100_000)]:
        boards = taquin.scramble(count, size, seed=1).reshape(count, -1)
        with tempfile.NamedTemporaryFile("w") as file:
            np.savetxt(file.name, boards, "%d")
            command = [ROOT / "target/release/taquin", "solve", "--file", file.name]
            pairs = [
                (
                    seconds(subprocess.run, command, stdout=subprocess.DEVNULL, check=True),
                    seconds(taquin.distances, boards),
                )
                for _ in range(7)
            ]
        theirs, ours = map(statistics.median, zip(*pairs, strict=True))
        print(f"{count} of {size}: the command {theirs:.3f} s, distances {ours:.3f} s")


def step_in_numpy(boards: NDArray[np.uint8], moves: NDArray[np.int64]) -> NDArray[np.uint8]:
    """`taquin.step` on flat 4x4 boards by NumPy's indexing, with no check of the boards."""
    rows, blanks = np.arange(len(boards)), (boards == 0).argmax(1)
    targets, after = NEIGHBOURS[blanks, moves], boards.copy()
    after[rows, blanks] = boards[rows, targets]
    after[rows, targets] = 0
    return after


def arrays() -> None:
    """Each call on uniform 4x4 boards, in alternation with what it is compared with."""
    for count in [1000, 20_000, 1_000_000]:
        boards = taquin.scramble(count, seed=2).reshape(count, -1)
        moves = np.random.default_rng(2).integers(0, 4, count)
        assert np.array_equal(taquin.step(boards, moves)[0], step_in_numpy(boards, moves))
        pairs = [(taquin.step, step_in_numpy, [moves], [moves])]
        if count < 1_000_000:
            walks = np.random.default_rng(2).integers(0, 4, (count, 100))
            pairs += [
                (taquin.estimates, taquin.distances, [], []),
                (taquin.solutions, taquin.distances, [], []),
                (taquin.reviews, taquin.distances, [walks, "skip"], []),
            ]
        for ours, other, our_arguments, other_arguments in pairs:
            times = [
                (seconds(ours, boards, *our_arguments), seconds(other, boards, *other_arguments))
                for _ in range(7)
            ]
            each = statistics.median(time for time, _ in times) / count * 1e6
            ratio = statistics.median(theirs / time for time, theirs in times)
            print(
                f"{count} boards: {ours.__name__} {each:.3f} µs each,"
                f" {ratio:.2f} times as fast as {other.__name__}"
            )


def scrambles() -> None:
    """The time for a 4x4 board at each distance, in solves of a uniform board."""
    boards, ratios = taquin.scramble(2000, seed=3), {}
    taquin.solutions(boards)
    for distance in range(10, 61):
        solve = seconds(taquin.solutions, boards) / len(boards)
        ratios[distance] = seconds(taquin.scramble, 400, distance=distance, seed=3) / 400 / solve
    print(", ".join(f"{distance}: {ratio:.1f}" for distance, ratio in ratios.items()))
    print(f"the slowest distance takes {max(ratios.values()):.1f} solves (target: under 50)")


def stopping() -> None:
    boards, delays, sent = taquin.scramble(100_000, seed=1), [], []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    # Python installs no handler if it starts with SIGINT ignored, as a script's background job does.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for turn in range(10):
        threading.Timer(0.01 + turn / 31, interrupt).start()
        try:
            taquin.distances(boards)
        except KeyboardInterrupt:
            delays.append(time.perf_counter() - sent[-1])
    print(f"Ctrl-C took at most {1000 * max(delays):.0f} ms")


def memory() -> None:
    """The boards are easy ones, since only their number matters. It has a process to itself."""
    if sys.argv[1:] != ["memory"]:
        subprocess.run([sys.executable, __file__, "memory"], check=True)
        return
    solver = taquin.Solver(memory="256MiB")
    boards = np.tile(solver.scramble(1000, distance=12, seed=1), (10_000, 1, 1))
    taken = seconds(solver.distances, boards)
    arrays, peak = boards.nbytes + 4 * len(boards), resource.getrusage(resource.RUSAGE_SELF)
    beyond = peak.ru_maxrss / 1024 - arrays / 2**20
    print(f"10 million boards: {taken:.0f} s, and {beyond:.0f} MiB of 256 beyond their arrays")


def label() -> None:
    import pyarrow.parquet
    import ray.data
    import two_nodes

    import taquin.ray

    boards = taquin.scramble(800_000, seed=1).reshape(-1, 16)
    with tempfile.TemporaryDirectory() as folder:
        pyarrow.parquet.write_table(
            pyarrow.table({"board": boards.tolist()}), f"{folder}/in.parquet"
        )
        here = seconds(taquin.distances, boards[::2])
        with two_nodes.running():
            labelled = taquin.ray.label(ray.data.read_parquet(f"{folder}/in.parquet"))
            there = seconds(labelled.write_parquet, f"{folder}/out")
        here += seconds(taquin.distances, boards[1::2])
    print(
        f"800,000 boards: {here:.1f} s here, {there:.1f} s on Ray, {here / there:.0%} of the rate"
    )


def solve() -> None:
    import two_nodes

    import taquin.ray

    path = ROOT / "../shared/boards/five10.txt"
    if not path.exists():
        print("solve is skipped: ../shared/boards is absent")
        return
    with two_nodes.running():
        taquin.ray.solve(path.read_text().splitlines()[1])
        for board in path.read_text().splitlines():
            began, here = time.perf_counter(), taquin.solve(board)
            between, there = time.perf_counter(), taquin.ray.solve(board)
            assert here.length == there.length == int(board.split("#")[1])
            print(
                f"{here.length} moves: {here.generated / 1e6:.0f} M nodes in {between - began:.1f} s"
                f" here, {there.generated / here.generated:.2f}x those"
                f" in {time.perf_counter() - between:.1f} s on Ray"
            )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in [speed, arrays, scrambles, stopping, memory, label, solve]
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
