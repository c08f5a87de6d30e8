"""The `Solver` class, whose methods convert their arguments and call the Rust extension."""

# Without this, `help` would spell out NumPy's `ArrayLike` in every signature.
from __future__ import annotations

import math
import operator
import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _progress
from ._boards import (
    MOVES,
    Board,
    Boards,
    Size,
    make_question,
    moves_as_text,
    read_batch,
    read_moves,
    text_or_cells,
)
from ._errors import LimitError
from ._results import Review, Reviews, Solution, Solutions

# `step` works on about this many cells and moves at a time, and can be interrupted in between.
_STEP_PART = 1 << 22


class Solver:
    """A puzzle solver with its own search threads, memory limit and loaded pattern databases.

    A solver can be shared among threads. In a forked child, or when unpickled, it starts afresh
    with the same settings.

    Args:
        threads: The number of search threads; by default one for each core.
        memory: The solver's memory limit, tables included, in bytes or as text such as "512MiB".
            By default 1 GiB, or less to fit the machine or a container.
        pdb_dir: The folder of pattern database tables; by default the `taquin` command's folder.
        device: Where proofs of 17 to 25 cells run: "cpu" or "gpu". If there is no GPU, or it
            fails, the error is an `OSError`.

    The solver's methods share these arguments:
        goal: "last" (the default: 1, 2, ..., then the blank), "first", "snail", or a board, in
            which "?" is any tile. "row", "column" and "fringe" are those parts of "last".
        size: The shape of a flat board that is not square: "4x3" is 4 wide and 3 high.
        metric: "single", or "multi", in which sliding several tiles of a line is one move.
        timeout: The seconds allowed for each board, not counting the loading of tables.
        progress: Whether a call that takes over a second shows its progress on standard error.
            The building of tables is always shown, on a terminal or in a notebook.
    """

    __module__ = "taquin"

    _settings: tuple[int | None, str | None, str | None, str] = (None, None, None, "cpu")
    _engine: _native.Solver | None = None

    def __init__(
        self,
        threads: int | None = None,
        memory: int | str | None = None,
        pdb_dir: str | os.PathLike[str] | None = None,
        device: str = "cpu",
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError("a solver needs at least one thread")
        folder = None if pdb_dir is None else os.path.abspath(os.path.expanduser(pdb_dir))
        self._settings = (threads, None if memory is None else str(memory), folder, device)
        self._native_solver()

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings}

    def _native_solver(self) -> _native.Solver:
        if self._engine is None or self._engine.process != os.getpid():
            self._engine = _native.Solver(*self._settings)
        return self._engine

    def solve(
        self,
        board: Board,
        notation: str = "blank",
        effort: int | None = None,
        at_most: int | None = None,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
        progress: bool = False,
    ) -> Solution:
        """Solves one board: text, a list, a list of rows or an array, with 0 for the blank.

        Up to 16 cells and with no `effort`, the solution is always optimal. Otherwise it is the
        shortest that was found, and `optimal` says whether it is proven.

        Args:
            notation: How moves are written: "blank" for letters that say where the blank goes,
                "tile" for letters that say where a tile goes, or "numbers" for the tiles that move.
            effort: From 0 to 9, to settle for a short solution after a fixed amount of work.
            at_most: Gives up once more moves than this are proven necessary.
            goal, size, metric, timeout, progress: See `Solver`.

        Raises:
            UnsolvableError: If no moves lead to the goal.
            LimitError: If the search was stopped with no solution, or by `at_most`.

        Warns:
            RuntimeWarning: If there is no timeout, and a proof that would take days is given up.
        """
        options = {"metric": metric, "timeout": timeout, "effort": effort, "at_most": at_most}
        question = make_question(text_or_cells(board), goal, size, notation=notation, **options)
        with _progress.bounds_line(progress) as report:
            return Solution(**self._native_solver().solve(question, report, None))

    def distances(
        self,
        boards: Boards,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
        progress: bool = False,
    ) -> NDArray[np.int32]:
        """Returns the length of each board's optimal solution, or -1 for an unsolvable board.

        Args:
            boards: An integer array of shape (n, cells) or (n, height, width), or a list of boards.
            goal, size, metric, timeout, progress: See `Solver`.

        Raises:
            ValueError: Before any search, if a row is not a valid board. The message names the row.
            LimitError: At the first row whose distance is not proven. The error's `results` holds
                the distances of the earlier rows.
        """
        array, question = read_batch(boards, goal, size, metric=metric, timeout=timeout)
        return self._label(array, question, False, progress)[0]

    def hints(
        self,
        boards: Boards,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
        progress: bool = False,
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """Returns each board's distance, as `distances` does, and its optimal first moves.

        The moves are an (n, 4) array of booleans, true for each of `MOVES` that starts an optimal
        solution. In the multi-tile metric, true marks the direction of an optimal first move,
        however many tiles that move slides.
        """
        array, question = read_batch(boards, goal, size, metric=metric, timeout=timeout)
        return self._label(array, question, True, progress)

    def _label(
        self, boards: NDArray[Any], question: _native.Question, has_hints: bool, progress: bool
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        distances = np.empty(len(boards), np.int32)
        best = np.zeros((len(boards) if has_hints else 0, len(MOVES)), np.bool_)
        try:
            with _progress.batch_bar(progress, len(boards)) as report:
                self._native_solver().label(
                    question, boards, distances, best if has_hints else None, report
                )
        except LimitError as error:
            done = slice(error.row)
            error.results = (distances[done], best[done]) if has_hints else distances[done]
            raise
        return distances, best

    def solutions(
        self,
        boards: Boards,
        effort: int | None = None,
        at_most: int | None = None,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
        progress: bool = False,
    ) -> Solutions:
        """Solves each board of a batch, as `solve` does. A hard or unsolvable one raises no error.

        Args:
            boards: See `distances`.
            effort, at_most: See `solve`.
            goal, size, metric, timeout, progress: See `Solver`.
        """
        options = {"metric": metric, "timeout": timeout, "effort": effort, "at_most": at_most}
        array, question = read_batch(boards, goal, size, **options)
        with _progress.batch_bar(progress, len(array)) as report:
            return Solutions(**self._native_solver().solutions(question, array, report))

    def estimates(
        self,
        boards: Boards,
        heuristic: str = "pdb",
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        progress: bool = False,
    ) -> NDArray[np.int32]:
        """Returns a lower bound on each board's distance, with no search, or -1 if it is unsolvable.

        Args:
            boards: See `distances`.
            heuristic: "pdb", "linear-conflict", "manhattan", "misplaced" or "none". Above 25
                cells there are no pattern databases, and "pdb" means "linear-conflict". In the
                multi-tile metric only 4x4 has an estimate, and smaller boards get 0.
            goal, size, metric, progress: See `Solver`.
        """
        array, question = read_batch(boards, goal, size, metric=metric, heuristic=heuristic)
        values = np.empty(len(array), np.int32)
        with _progress.batch_bar(progress, len(array)) as report:
            self._native_solver().estimates(question, array, values, report)
        return values

    def step(
        self, boards: Boards, moves: ArrayLike, *, goal: Board | None = None, size: Size = None
    ) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Returns the boards after their moves, and whether each move was played.

        A move that would take the blank off the board is skipped. `boards` is left as it is. If it is
        an array of integers, the new boards have its shape and its type.

        Args:
            boards: See `distances`.
            moves: Indices into `MOVES`: one for all boards, one for each, or a row for each. A -1
                is padding, which is not played.
            goal, size: See `Solver`. The goal only tells the shape of flat boards.
        """
        array, question = read_batch(boards, goal, size)
        indices = read_moves(moves, len(array))
        after = np.empty(array.shape, array.dtype.newbyteorder("="))
        legal = np.empty(indices.shape, np.bool_)
        cells, width = math.prod(question.shape()), math.prod(indices.shape[1:])
        part, threads = max(_STEP_PART // (cells + width), 1), self._native_solver().threads
        for first in range(0, len(array), part):
            rows = slice(first, first + part)
            after[rows] = array[rows]
            tiles = after[rows].reshape(-1, cells)
            steps = indices[rows].astype(np.int8, "C").reshape(len(tiles), width)
            _native.step(question, tiles, steps, legal[rows].reshape(steps.shape), first, threads)
        return after, legal

    def reviews(
        self,
        boards: Boards,
        moves: ArrayLike,
        illegal: str = "stop",
        effort: int | None = None,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
        progress: bool = False,
    ) -> Reviews:
        """Scores a row of moves for each board of a batch.

        An illegal move, or a hard or unsolvable board, raises no error.

        Args:
            boards: See `distances`.
            moves: See `step`.
            illegal: What a move off the board does: "stop" ends its row, and "skip" leaves it out.
            effort: See `check`.
            goal, size, metric, timeout, progress: See `Solver`.
        """
        if illegal.lower() not in ("stop", "skip"):
            raise ValueError(f"illegal is 'stop' or 'skip', not {illegal!r}")
        options = {"metric": metric, "timeout": timeout, "effort": effort}
        array, question = read_batch(boards, goal, size, **options)
        indices, skips = read_moves(moves, len(array)), illegal.lower() == "skip"
        with _progress.batch_bar(progress, len(array)) as report:
            return Reviews(**self._native_solver().reviews(question, array, indices, skips, report))

    def scramble(
        self,
        count: int,
        size: Size = None,
        distance: int | tuple[int, int] | range | str | None = None,
        seed: int | None = None,
        *,
        goal: Board | None = None,
        timeout: float | None = None,
        progress: bool = False,
    ) -> NDArray[np.uint8 | np.uint16]:
        """Returns random solvable boards, as an array of shape (count, height, width).

        The array's type is uint8 for boards of up to 256 cells, and uint16 for larger ones.

        Args:
            size: The boards' size; by default the goal's, or else 4x4.
            distance: The boards' exact optimal length, or a (least, most) range of lengths that
                successive boards cycle through. No board then comes twice, and a distance whose
                boards are used up is passed over. Within a distance, or with none, every
                board is equally likely.
            seed: The random seed. A seed gives the same boards here as in `taquin scramble`.
            goal, timeout, progress: See `Solver`.

        Raises:
            LimitError: If no new board is found at a distance. The error's `results` holds the
                boards found so far.

        Warns:
            RuntimeWarning: If the boards are not a uniform sample, which is so above 68 moves on
                4x4, and above 40 moves on more than 16 cells.
        """
        seed = secrets.randbits(64) if seed is None else operator.index(seed)
        if count < 0 or seed not in range(2**64):
            raise ValueError("count and seed are whole numbers from 0, and seed is under 2**64")
        question = make_question(None, goal, size, timeout=timeout)
        height, width = question.shape()
        boards = np.empty((count, height, width), np.min_scalar_type(height * width - 1))
        try:
            with _progress.batch_bar(progress, count) as report:
                self._native_solver().scramble(
                    question, boards.reshape(-1), seed, _distance_as_text(distance), report
                )
        except LimitError as error:
            error.results = boards[: error.row]
            raise
        return boards

    def check(
        self,
        board: Board,
        moves: str | Sequence[Any] | ArrayLike,
        notation: str = "blank",
        effort: int | None = None,
        *,
        goal: Board | None = None,
        size: Size = None,
        metric: str = "single",
        timeout: float | None = None,
    ) -> Review:
        """Reports whether `moves` solve a board, and which of them led no nearer to the goal.

        Args:
            moves: Text, or indices into `MOVES`. In the notation "numbers", integers are tiles.
            notation, effort: See `solve`. Above 16 cells, a default `effort` limits the search.
            goal, size, metric, timeout: See `Solver`.

        Raises:
            ValueError: If a move cannot be played.
        """
        options = {"metric": metric, "timeout": timeout, "effort": effort}
        question = make_question(text_or_cells(board), goal, size, notation=notation, **options)
        return Review(**self._native_solver().check(question, moves_as_text(moves, notation)))


def lazy_solver() -> Solver:
    """Returns a solver with the default settings that starts no threads until its first call."""
    return Solver.__new__(Solver)


def _distance_as_text(distance: int | tuple[int, int] | range | str | None) -> str | None:
    if isinstance(distance, range) and distance.step == 1:
        distance = (distance.start, distance.stop - 1)
    if isinstance(distance, tuple | list):
        return "-".join(map(str, distance))
    return None if distance is None else str(distance)
