"""Solves one board optimally, with the search split among a Ray cluster.

A beam search finds a short solution. Iterative deepening then looks for a shorter one: each
iteration asks whether any solution is within a bound. Every solution passes through one of the
boards a few moves from the start, so an iteration runs a task for each such board, with `at_most`.

The last iteration's bound is two moves below the best solution's length. The earlier bounds are
four moves apart. Their node counts predict the last iteration's, which decides how many tasks to
split it into, and whether a wider beam search is worth running first.

The first beam search runs in the caller's process, so a timeout leaves a solution even if no task
ever starts.
"""

import dataclasses
import math
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from .. import LimitError, Solution, Solver
from .._boards import Board, Size, make_question, text_or_cells
from ._worker import WorkerLimits, solver

# The factor by which an iteration's node count grows, roughly, when its bound rises by four moves.
_GROWTH = 20
# The nodes that every task spends on its own beam searches and on choosing its tables.
_SET_UP_NODES = 5_000_000
# The nodes of search to aim for in each task, so that the task is worth the cost of setting it up.
_NODES_PER_TASK = 75_000_000
# How many tasks for each CPU an iteration aims for at most. Tasks differ widely in size, so with
# fewer, CPUs would sit idle while the last task finishes.
_TASKS_PER_CPU = 16
# A wider beam search may cost this fraction of the next iteration's expected nodes. If the beam
# finds a shorter solution, most of an iteration is saved.
_BEAM_SHARE = 0.05
_FIRST_EFFORT, _LAST_EFFORT = 5, 9
# Without a timeout, a proof that is expected to exceed this many nodes for each CPU is given up.
# Searching this many nodes takes some days.
_MAX_NODES_PER_CPU = 1e13


@dataclasses.dataclass(frozen=True)
class _Outcome:
    """The combined result of some search tasks, with the number of nodes that they generated.

    If `moves` is None and `timed_out` is false, the tasks proved that no solution is within their
    bound.
    """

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
    """Solves one hard board of up to 25 cells optimally, using the whole cluster for the proof.

    If the board has several optimal solutions, different runs may return different ones.

    Args:
        board, notation, goal, size: See `taquin.solve`. The goal may have no "?" cells.
        timeout: The seconds after which to return the best solution so far, with `optimal` false.
            Time spent waiting for workers counts. Only starting Ray itself can overrun the timeout.
        threads, memory: See `taquin.ray.label`.

    Warns:
        RuntimeWarning: If no node can hold a worker. The call waits for one, until the timeout.
            Also if there is no timeout, and a proof that would take the cluster days is given up.
    """
    question = make_question(text_or_cells(board), goal, size, notation=notation, timeout=timeout)
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    height, width = question.shape()
    if height * width > 25:
        raise ValueError(f"proofs are for boards of up to 25 cells, not {width}x{height}")
    size = f"{width}x{height}"
    # Reject a goal with "?" cells: a `Question` with no board raises ValueError for such a goal.
    make_question(None, goal, size)
    limits, start = WorkerLimits.of(threads, memory), tuple(question.tiles())
    task: Any = ray.remote(_solve_on_worker).options(**limits.resources())

    def submit(tiles: tuple[int, ...], path: list[int], **options: Any) -> tuple[Any, list[int]]:
        """Starts a task on `tiles`, the board that `path` leads to. Returns the task and `path`."""
        last = path[-1] if path else None
        return task.remote(tiles, limits, last, goal=goal, size=size, **options), path

    effort = _FIRST_EFFORT
    first = Solver(1).solve(
        start, effort=effort, goal=goal, size=size, timeout=_seconds_left(deadline)
    )
    best, lower_bound, generated, next_nodes = first.indices, first.lower_bound, first.generated, 0
    beam_nodes = first.generated
    if lower_bound < len(best) and time.monotonic() < deadline:
        limits.warn_if_no_node_fits()
    while lower_bound < len(best) and time.monotonic() < deadline:
        if effort < _LAST_EFFORT and 4 * beam_nodes <= _BEAM_SHARE * next_nodes:
            effort += 1
            beam = _first_solution([submit(start, [], effort=effort)], deadline)
            best = best if beam.moves is None else min(best, beam.moves, key=len)
            beam_nodes = beam.nodes
            generated += beam.nodes
            continue
        bound = lower_bound + (len(best) - 2 - lower_bound) % 4
        cpus = max(ray.cluster_resources().get("CPU", 0), 1)
        expected = next_nodes * _GROWTH ** ((len(best) - 2 - bound) // 4)
        if timeout is None and effort == _LAST_EFFORT and expected > _MAX_NODES_PER_CPU * cpus:
            message = "the proof would take very long, but a timeout makes it go on"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            break
        most = _TASKS_PER_CPU * cpus / threads
        paths = _split(start, width, min(next_nodes / _NODES_PER_TASK, most), lower_bound)
        tasks = (submit(tiles, path, at_most=bound - len(path)) for tiles, path in paths.items())
        outcome = _first_solution(tasks, deadline)
        generated += outcome.nodes
        if outcome.moves is not None:
            best, lower_bound = outcome.moves, len(outcome.moves) if start in paths else lower_bound
        elif not outcome.timed_out:
            lower_bound = bound + 2
            next_nodes = _GROWTH * (outcome.nodes - _SET_UP_NODES * len(paths))

    return dataclasses.replace(
        first,
        length=len(best),
        moves=question.write(best),
        optimal=lower_bound >= len(best),
        lower_bound=min(lower_bound, len(best)),
        generated=generated,
        indices=best,
    )


def _solve_on_worker(
    tiles: tuple[int, ...], limits: WorkerLimits, last: int | None, **options: Any
) -> Solution | int:
    """Solves one board on a worker. If no solution is within `at_most`, returns the node count.

    `last` is the move that led to the board. The proof that no solution exists skips paths that
    start by undoing `last`, since other tasks cover those paths.
    """
    try:
        # An infinite timeout stops the solver from giving up a long proof by itself. The calling
        # process cancels the task when the real timeout is reached.
        question = make_question(text_or_cells(tiles), timeout=math.inf, **options)
        solution = Solution(**solver(limits)._native_solver().solve(question, None, last))
    except LimitError as error:
        if error.reason != "length":
            raise
        return error.generated
    if "at_most" in options and not solution.optimal:
        message = "a worker has too little memory for the proof, or the board is too long for one"
        raise LimitError(message, "memory")
    return solution


def _first_solution(tasks: Iterable[tuple[Any, list[int]]], deadline: float) -> _Outcome:
    """Waits until a task finds a solution, every task ends without one, or the deadline passes.

    Each task comes with the moves that lead to its board, which are put in front of its solution.
    No other function waits for the cluster. Unfinished tasks are cancelled. If `tasks` is a
    generator that submits the tasks, none is submitted after the deadline.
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
            ready, _ = ray.wait(list(pending), timeout=_seconds_left(deadline))
            for task in ready:
                path, result = pending.pop(task), ray.get(task)
                if isinstance(result, Solution):
                    return _Outcome(nodes + result.generated, path + result.indices)
                nodes += result
        return _Outcome(nodes)
    finally:
        for task in pending:
            ray.cancel(task)


def _seconds_left(deadline: float) -> float | None:
    return None if deadline == math.inf else max(deadline - time.monotonic(), 0)


def _split(
    start: tuple[int, ...], width: int, wanted: float, max_depth: int
) -> dict[tuple[int, ...], list[int]]:
    """Searches breadth-first from `start` for the first depth that has at least `wanted` boards.

    Returns that depth's boards, each with a shortest path to it. The depth is at most `max_depth`.
    """
    layer: dict[tuple[int, ...], list[int]] = {start: []}
    before: dict[tuple[int, ...], list[int]] = {}
    for _ in range(max_depth):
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
