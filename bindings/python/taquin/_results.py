"""The classes that `solve`, `check`, `solutions` and `reviews` return."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from . import _native

# The most single-tile moves that Jupyter animates. More would make a notebook slow to open.
_MAX_ANIMATED_MOVES = 10_000


@dataclass(frozen=True)
class Solution:
    """The moves that solve a board, as `solve` returns them. Jupyter shows them as an animation.

    Attributes:
        length: How many moves the solution has, counted in `metric`.
        moves: The moves, in the notation that was asked for.
        optimal: Whether it is proven that no solution is shorter.
        lower_bound: How many moves the board is proven to need.
        generated: How many nodes the search generated.
        indices: Each step of the blank, as an index into `taquin.MOVES`.
        board: The starting board, as text.
        goal: The goal, as text.
        metric: "single" if each tile that slides is a move, or "multi" if a line of tiles is one.
        device: "gpu" if a GPU ran some of the search, and otherwise "cpu".
    """

    __module__ = "taquin"

    length: int
    moves: str
    optimal: bool
    lower_bound: int
    generated: int = field(repr=False, compare=False)
    indices: list[int] = field(repr=False, compare=False)
    board: str = field(repr=False)
    goal: str = field(repr=False)
    metric: str = field(repr=False)
    device: str = field(default="cpu", repr=False, compare=False)

    def _repr_svg_(self) -> str | None:
        if len(self.indices) > _MAX_ANIMATED_MOVES:
            return None
        question = _native.Question(self.board, self.goal, None, metric=self.metric)
        return question.replay_svg(self.indices)


@dataclass(frozen=True)
class Review:
    """How the moves given to `check` compare with an optimal solution. Unproven values are None.

    Attributes:
        finished: Whether the moves solve the board.
        length: How many moves were given.
        optimal: The length of an optimal solution of the board.
        lower_bound: How many moves the board is proven to need.
        upper_bound: The length of the shortest solution known.
        remaining: The distance from the goal after the last move.
        mistakes: The numbers, counted from 1, of the moves that led no nearer to the goal.
        better: For each mistake, a move that leads nearer, or None if the board was already solved.
    """

    __module__ = "taquin"

    finished: bool
    length: int
    optimal: int | None
    lower_bound: int = field(repr=False)
    upper_bound: int = field(repr=False)
    remaining: int | None
    mistakes: list[int] | None
    better: list[str | None] | None


@dataclass(frozen=True, eq=False)
class Solutions:
    """The solutions of a batch of n boards, as `solutions` returns them. Each array has n rows.

    Attributes:
        length: How many moves each solution has, or -1 if none was found.
        lower_bound: How many moves each board is proven to need, or -1 if it is unsolvable.
        optimal: Whether it is proven that no solution is shorter.
        moves: Each step of the blank, as an index into `taquin.MOVES`. Rows are padded with -1 to
            the length of the longest.
    """

    __module__ = "taquin"

    length: NDArray[np.int32]
    lower_bound: NDArray[np.int32]
    optimal: NDArray[np.bool_]
    moves: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Reviews:
    """How the moves given to `reviews` compare with optimal solutions. Each array has n values.

    A value is -1 if it is not proven, or if the board is unsolvable.

    Attributes:
        finished: Whether the moves that were played end at the goal.
        length: How many moves were played. Illegal moves are not.
        optimal: The length of an optimal solution of the board.
        remaining: The distance from the goal after the last move.
        mistakes: How many of the moves that were played led no nearer to the goal.
        illegal: How many illegal moves were met. If the first ends its row, that is 0 or 1.
    """

    __module__ = "taquin"

    finished: NDArray[np.bool_]
    length: NDArray[np.int32]
    optimal: NDArray[np.int32]
    remaining: NDArray[np.int32]
    mistakes: NDArray[np.int32]
    illegal: NDArray[np.int32]
