"""`make bench-interfaces`: every command through every interface, on one board and on many.

The command line is timed as a whole process. The daemon, Python and the npm package have answered
once before they are timed. Every interface must give the same lengths. An argument sets the seed.
"""

import json
import pathlib
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import taquin

ROOT = pathlib.Path(__file__).parents[1]
TAQUIN = ROOT / "target/release/taquin"
SEED = int(sys.argv[1]) if sys.argv[1:] else 1
SOLVER = taquin.Solver()

Request = dict[str, Any]
# The seconds that an interface took, and the length in each of its answers, if they have one.
Timing = tuple[float, list[int]]


@dataclass
class Work:
    """A row of the benchmark: one command, on `many` boards of a `size`."""

    name: str
    command: str
    size: str
    many: int
    options: dict[str, Any] = field(default_factory=dict)
    # The boards' distance from the goal. Without one they are uniform.
    distance: int | None = None
    # The interfaces that do not have this command.
    lacking: tuple[str, ...] = ()

    def requests(self, count: int) -> list[Request]:
        if self.command == "scramble":
            return [{"size": self.size, "count": count, "seed": SEED, **self.options}]
        boards = SOLVER.scramble(count, self.size, self.distance, SEED).tolist()
        texts = ["/".join(" ".join(map(str, row)) for row in board) for board in boards]
        requests = [{"board": text, **self.options} for text in texts]
        if self.command in ("check", "show"):
            for request in requests:
                request["moves"] = SOLVER.solve(request["board"], effort=1).moves
        return requests


FIRST_ROW = "1 2 3 4/? ? ? ?/? ? ? ?/? ? ? ?"
WORKS = [
    Work("solve, 3x3", "solve", "3x3", 20_000),
    Work("solve, 4x4 of 20 moves", "solve", "4x4", 20_000, distance=20),
    Work("solve, 4x4", "solve", "4x4", 500),
    Work("solve, 5x3", "solve", "5x3", 100),
    Work("solve, 10x10 at effort 3", "solve", "10x10", 50, {"effort": 3}),
    Work("solve, multi-tile 4x4", "solve", "4x4", 500, {"metric": "multi"}, lacking=("npm",)),
    Work("solve, first row of 4x4", "solve", "4x4", 10_000, {"goal": FIRST_ROW}),
    Work("hint, 4x4", "hint", "4x4", 500),
    Work("check, 4x4", "check", "4x4", 200),
    Work("scramble, 4x4", "scramble", "4x4", 10_000),
    Work("scramble, 4x4 of 30 moves", "scramble", "4x4", 500, {"distance": 30}),
    Work("compare, 3x3 of 16 moves", "compare", "3x3", 20, {}, 16, ("socket", "Python")),
    Work("trace, 3x3 of 16 moves", "trace", "3x3", 1, {}, 16, ("socket", "Python")),
    Work("show, 20x20", "show", "20x20", 1, lacking=("socket", "Python", "npm")),
]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def lengths(work: Work, answers: list[dict[str, Any]]) -> list[int]:
    assert not any(answer.get("status") in ("error", "limit") for answer in answers), answers[0]
    key = {"solve": "length", "hint": "length", "check": "optimal"}.get(work.command)
    return [answer[key] for answer in answers] if key else []


def by_command_line(work: Work, requests: list[Request]) -> Timing:
    first = requests[0]
    flags = [f"--{name}={value}" for name, value in first.items() if name not in ("board", "moves")]
    lines = [f"{it.get('board', '')}\t{it.get('moves', '')}".strip() for it in requests]
    command, text = [TAQUIN, work.command, *flags], "\n".join(lines)
    if work.command == "show":
        command += ["--format=svg", first["board"], first["moves"]]
    seconds, printed = timed(lambda: subprocess.check_output(command, input=text, text=True))
    if work.command not in ("solve", "hint", "check"):
        return seconds, []
    # `check` prints the optimal length after the length of the moves.
    numbers = [[word for word in line.split() if word.isdigit()] for line in printed.splitlines()]
    return seconds, [int(line[work.command == "check"]) for line in numbers]


def by_socket(path: str, work: Work, requests: list[Request]) -> Timing:
    text = "".join(json.dumps({"op": work.command, **it}) + "\n" for it in requests).encode()

    def exchange() -> list[bytes]:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            threading.Thread(target=connection.sendall, args=[text]).start()
            with connection.makefile("rb") as stream:
                return [stream.readline() for _ in requests]

    seconds, lines = timed(exchange)
    return seconds, lengths(work, [json.loads(line) for line in lines])


def by_python(work: Work, requests: list[Request]) -> Timing:
    if work.command == "hint":
        seconds, (distances, _) = timed(lambda: SOLVER.hints([it["board"] for it in requests]))
        return seconds, distances.tolist()
    method = getattr(SOLVER, work.command)
    seconds, results = timed(lambda: [method(**request) for request in requests])
    return seconds, [] if work.command == "scramble" else lengths(work, [*map(vars, results)])


def by_npm(node: subprocess.Popen[str], work: Work, requests: list[Request]) -> Timing:
    assert node.stdin and node.stdout
    print(json.dumps([work.command, requests]), file=node.stdin, flush=True)
    seconds, answers = json.loads(node.stdout.readline())
    return seconds, lengths(work, answers)


@contextmanager
def daemon() -> Iterator[str]:
    """Runs a daemon, and gives the path of its socket."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/socket"
        quiet = subprocess.DEVNULL
        with subprocess.Popen([TAQUIN, "serve", "--socket", path], stderr=quiet) as process:
            status = [TAQUIN, "status", "--socket", path]
            while subprocess.run(status, stdout=quiet, stderr=quiet, check=False).returncode:
                time.sleep(0.05)
            try:
                yield path
            finally:
                process.terminate()


def print_row(work: Work, count: int, interfaces: dict[str, Callable[..., Timing]]) -> None:
    """Prints each interface's median time of three, after a run that is not timed."""
    requests, cells, answers = work.requests(count), [], []
    for name, interface in interfaces.items():
        if name in work.lacking:
            cells.append("-")
            continue
        runs = [interface(work, requests) for _ in range(4)]
        cells.append(f"{1000 * statistics.median(seconds for seconds, _ in runs[1:]):.2f}")
        answers.append(runs[0][1])
    assert all(answer == answers[0] for answer in answers), f"{work.name}: the lengths differ"
    print(f"{work.name:28}{count:7}", *(f"{cell:>10}" for cell in cells), flush=True)


def main() -> None:
    script, pipe = ROOT / "bindings/web/tests/timer.js", subprocess.PIPE
    with (
        daemon() as path,
        subprocess.Popen(["node", script], stdin=pipe, stdout=pipe, text=True) as node,
    ):
        interfaces: dict[str, Callable[..., Timing]] = {
            "command": by_command_line,
            "socket": lambda *work: by_socket(path, *work),
            "Python": by_python,
            "npm": lambda *work: by_npm(node, *work),
        }
        print(f"{'milliseconds for':28}{'boards':>7}", *(f"{name:>10}" for name in interfaces))
        for work in WORKS:
            for count in sorted({1, work.many}):
                print_row(work, count, interfaces)


if __name__ == "__main__":
    main()
