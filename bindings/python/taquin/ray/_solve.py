"""One board's proof, split among a cluster.

A beam supplies a solution, and a *round* asks whether there is one within some shorter length. Every
solution passes through one of the boards a few moves out, so a round is a task for each of those,
with `at_most`. The last round is two moves short of the best solution. Those before it are four moves
apart, and serve to tell how finely to split it and how wide a beam it is worth.

The first beam runs on the driver, so a timeout leaves a solution even if no task ever starts.
"""

import dataclasses
import math
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from .. import LimitError, Solution, Solver
from .._boards import Board, Size, given, question
from ._worker import Share, solver

# About how many times the nodes of the round before a round takes.
_GROWTH = 20
# What any task takes for its beams and to choose its tables, and what makes that worth while.
_SET_UP_NODES = 5_000_000
_NODES_FOR_A_TASK = 75_000_000
# Tasks differ widely in size, and this many keep a CPU from waiting for the last.
_TASKS_FOR_A_CPU = 16
# A wider beam may find a shorter solution, which saves most of a round. It gets this part of one.
_BEAM_SHARE = 0.05
_FIRST_EFFORT, _LAST_EFFORT = 5, 9
# Without a timeout, a proof is given up if it is expected to take each CPU more nodes: some days.
_MOST_NODES_FOR_A_CPU = 1e13


@dataclasses.dataclass(frozen=True)
class _Outcome:
    """What some tasks came to. With no moves and no timeout, they proved that there are none."""

    nodes: int
    moves: list[int] | None = None
    timed_out: bool = False


def solve(
    board: Board,
    notation: str = "blank",
    *,
    goal: Board | None = None,
    size: Size = None,
    timeout: float | None = None,
    threads: int = 1,
    memory: int | None = None,
) -> Solution:
    """An optimal solution of one hard board of up to 25 cells, proven by the whole cluster.

    Which optimal solution it is may differ from run to run.

    Args:
        board, notation, goal, size: See `taquin.solve`. The goal must be a whole one.
        timeout: The seconds after which to settle for the best so far, which is then not `optimal`.
            They include waiting for workers. Only starting Ray itself can overrun them.
        threads, memory: See `taquin.ray.label`.

    Warns:
        RuntimeWarning: If no node can hold a worker. It then waits for one, until the timeout.
            Also if there is no timeout, and a proof that would take the cluster days is given up.
    """
    asked = question(given(board), goal, size, notation=notation, timeout=timeout)
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    height, width = asked.shape()
    if height * width > 25:
        raise ValueError(f"proofs are for boards of up to 25 cells, not {width}x{height}")
    size = f"{width}x{height}"
    # A question with no board refuses a goal that has open cells.
    question(None, goal, size)
    share, start = Share.of(threads, memory), tuple(asked.tiles())
    task: Any = ray.remote(_attempt).options(**share.resources())

    def submit(tiles: tuple[int, ...], path: list[int], **options: Any) -> tuple[Any, list[int]]:
        """A task for the board that a path leads to, with that path."""
        last = path[-1] if path else None
        return task.remote(tiles, share, last, goal=goal, size=size, **options), path

    effort = _FIRST_EFFORT
    first = Solver(1).solve(start, effort=effort, goal=goal, size=size, timeout=_left(deadline))
    best, least, generated, coming = first.indices, first.lower_bound, first.generated, 0
    beam_nodes = first.generated
    if least < len(best) and time.monotonic() < deadline:
        share.warn_if_no_node_fits()
    while least < len(best) and time.monotonic() < deadline:
        if effort < _LAST_EFFORT and 4 * beam_nodes <= _BEAM_SHARE * coming:
            effort += 1
            beam = _first_solution([submit(start, [], effort=effort)], deadline)
            best = best if beam.moves is None else min(best, beam.moves, key=len)
            beam_nodes = beam.nodes
            generated += beam.nodes
            continue
        bound = least + (len(best) - 2 - least) % 4
        cpus = max(ray.cluster_resources().get("CPU", 0), 1)
        expected = coming * _GROWTH ** ((len(best) - 2 - bound) // 4)
        if timeout is None and effort == _LAST_EFFORT and expected > _MOST_NODES_FOR_A_CPU * cpus:
            message = "the proof would take very long, but a timeout makes it go on"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            break
        most = _TASKS_FOR_A_CPU * cpus / threads
        paths = _split(start, width, min(coming / _NODES_FOR_A_TASK, most), least)
        tasks = (submit(tiles, path, at_most=bound - len(path)) for tiles, path in paths.items())
        outcome = _first_solution(tasks, deadline)
        generated += outcome.nodes
        if outcome.moves is not None:
            best, least = outcome.moves, len(outcome.moves) if start in paths else least
        elif not outcome.timed_out:
            least, coming = bound + 2, _GROWTH * (outcome.nodes - _SET_UP_NODES * len(paths))

    return dataclasses.replace(
        first,
        length=len(best),
        moves=asked.write(best),
        optimal=least >= len(best),
        lower_bound=min(least, len(best)),
        generated=generated,
        indices=best,
    )


def _attempt(
    tiles: tuple[int, ...], share: Share, last: int | None, **options: Any
) -> Solution | int:
    """A solution, or the nodes that it took to prove that there is none within `at_most`.

    That proof does not go back by the `last` move, since other tasks cover what lies that way.
    """
    try:
        # With a timeout, no part is given up as too long. The driver cancels it when time is up.
        asked = question(given(tiles), timeout=math.inf, **options)
        solution = Solution(**solver(share)._started().solve(asked, None, last))
    except LimitError as error:
        if error.reason != "length":
            raise
        return error.generated
    if "at_most" in options and not solution.optimal:
        message = "a worker has too little memory for the proof, or the board is too long for one"
        raise LimitError(message, "memory")
    return solution


def _first_solution(tasks: Iterable[tuple[Any, list[int]]], deadline: float) -> _Outcome:
    """The first solution that any task gives before the deadline, after that task's path.

    This is the only place that waits for the cluster. Unfinished tasks are cancelled. If `tasks` is
    a generator that submits them, none is submitted after the deadline.
    """
    pending: dict[Any, list[int]] = {}
    nodes = 0
    try:
        for task, path in tasks:
            pending[task] = path
            if time.monotonic() >= deadline:
                return _Outcome(nodes, timed_out=True)
        while pending:
            if time.monotonic() >= deadline:
                return _Outcome(nodes, timed_out=True)
            ready, _ = ray.wait(list(pending), timeout=_left(deadline))
            for task in ready:
                path, result = pending.pop(task), ray.get(task)
                if isinstance(result, Solution):
                    return _Outcome(nodes + result.generated, path + result.indices)
                nodes += result
        return _Outcome(nodes)
    finally:
        for task in pending:
            ray.cancel(task)


def _left(deadline: float) -> float | None:
    return None if deadline == math.inf else max(deadline - time.monotonic(), 0)


def _split(
    start: tuple[int, ...], width: int, wanted: float, deepest: int
) -> dict[tuple[int, ...], list[int]]:
    """The nearest layer of boards that has as many as are wanted, each with a shortest path."""
    layer: dict[tuple[int, ...], list[int]] = {start: []}
    before: dict[tuple[int, ...], list[int]] = {}
    for _ in range(deepest):
        if len(layer) >= wanted:
            break
        onward = {
            after: [*path, index]
            for tiles, path in layer.items()
            for index, after in _neighbours(tiles, width)
            if after not in before
        }
        before, layer = layer, onward
    return layer


def _neighbours(tiles: tuple[int, ...], width: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    blank = tiles.index(0)
    for index, cell in enumerate([blank + width, blank - 1, blank + 1, blank - width]):
        is_in_line = cell % width == blank % width or cell // width == blank // width
        if 0 <= cell < len(tiles) and is_in_line:
            after = list(tiles)
            after[blank], after[cell] = tiles[cell], 0
            yield index, tuple(after)
