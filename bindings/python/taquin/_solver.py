"""The solver, and each of its calls."""

import operator
import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _progress
from ._boards import MOVES, Board, Boards, Size, batch, given, question, written
from ._errors import LimitError
from ._results import Review, Solution


class Solver:
    """Threads, a ceiling on memory, and the tables that have been loaded.

    It can be shared among threads. In a forked child, or when unpickled, it starts afresh with the
    same settings.

    Args:
        threads: Search threads; by default one for each core.
        memory: The most that it takes, tables included, in bytes or as text such as "512MiB". By
            default 1 GiB, or less to fit the machine or a container.
        pdb_dir: The folder of tables; by default that of the `taquin` command.

    Its calls share these arguments:
        goal: "last" (the default: 1, 2, ..., then the blank), "first", "snail", or a board, in
            which "?" is any tile.
        size: For boards that do not show their shape, and are not square: "4x3" is 4 wide.
        metric: "single", or "multi", in which sliding several tiles of a line is one move.
        timeout: The seconds allowed for each board, not counting the loading of tables.
        progress: Whether a call that takes over a second shows how far it is, on standard error.
    """

    __module__ = "taquin"

    _settings: tuple[int | None, str | None, str | None] = (None, None, None)
    _engine: _native.Solver | None = None

    def __init__(
        self,
        threads: int | None = None,
        memory: int | str | None = None,
        pdb_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError("a solver needs at least one thread")
        folder = None if pdb_dir is None else os.path.abspath(os.path.expanduser(pdb_dir))
        self._settings = (threads, None if memory is None else str(memory), folder)
        self._started()

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings}

    def _started(self) -> _native.Solver:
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

        Up to 16 cells and with no effort, the solution is always optimal. Otherwise it is the
        shortest that was found, and `optimal` says whether it is proven.

        Args:
            notation: "blank" or "tile" for the letters of what moves, or "numbers" for the tiles.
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
        asked = question(given(board), goal, size, notation=notation, **options)
        with _progress.bounds(progress) as report:
            return Solution(**self._started().solve(asked, report, None))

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
        """The optimal length of each board, or -1 if it is unsolvable.

        Args:
            boards: (n, cells) or (n, height, width), of any integer type, or a list of boards.
            goal, size, metric, timeout, progress: See `Solver`.

        Raises:
            ValueError: Before any search, if a row is no board. It names the row.
            LimitError: At the first row that is not proven. It holds the results before that.
        """
        array, asked = batch(boards, goal, size, metric=metric, timeout=timeout)
        return self._label(array, asked, False, progress)[0]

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
        """What `distances` gives, and (n, 4) booleans: which of `MOVES` start an optimal solution.

        In the multi-tile metric, that is the direction of a best move, of however many tiles.
        """
        array, asked = batch(boards, goal, size, metric=metric, timeout=timeout)
        return self._label(array, asked, True, progress)

    def _label(
        self, boards: NDArray[Any], asked: _native.Question, has_hints: bool, progress: bool
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        distances = np.empty(len(boards), np.int32)
        best = np.zeros((len(boards) if has_hints else 0, len(MOVES)), np.bool_)
        try:
            with _progress.rows(progress, len(boards)) as report:
                self._started().label(asked, boards, distances, best if has_hints else None, report)
        except LimitError as error:
            done = slice(error.row)
            error.results = (distances[done], best[done]) if has_hints else distances[done]
            raise
        return distances, best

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
        """Random solvable boards, as (count, height, width). They are uint8 up to 256 cells.

        Args:
            size: By default the goal's, or else 4x4.
            distance: Their exact optimal length, or the least and the most, which they take in
                turn. No board then comes twice. Without it, they are uniform.
            seed: The same seed gives the same boards, here and in the command.
            goal, timeout, progress: See `Solver`.

        Raises:
            LimitError: If no new board is found at a distance. It holds those that were.
        """
        seed = secrets.randbits(64) if seed is None else operator.index(seed)
        if count < 0 or seed not in range(2**64):
            raise ValueError("count and seed are whole numbers from 0, and seed is under 2**64")
        asked = question(None, goal, size, timeout=timeout)
        height, width = asked.shape()
        boards = np.empty((count, height, width), np.min_scalar_type(height * width - 1))
        try:
            with _progress.rows(progress, count) as report:
                self._started().scramble(asked, boards.reshape(-1), seed, _span(distance), report)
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
        """Whether some moves solve a board, and which of them led no nearer to the goal.

        Args:
            moves: Text, or indices into `MOVES`. In the notation "numbers", integers are tiles.
            notation, effort: See `solve`. Above 16 cells, a review always has an effort.
            goal, size, metric, timeout: See `Solver`.

        Raises:
            ValueError: If a move cannot be played.
        """
        options = {"metric": metric, "timeout": timeout, "effort": effort}
        asked = question(given(board), goal, size, notation=notation, **options)
        return Review(**self._started().check(asked, written(moves, notation)))


def unstarted() -> Solver:
    """A solver with the default settings, which starts with its first call."""
    return Solver.__new__(Solver)


def _span(distance: int | tuple[int, int] | range | str | None) -> str | None:
    if isinstance(distance, range) and distance.step == 1:
        distance = (distance.start, distance.stop - 1)
    if isinstance(distance, tuple | list):
        return "-".join(map(str, distance))
    return None if distance is None else str(distance)
