"""What `solve` and `check` return."""

from dataclasses import dataclass, field

from . import _native

# A longer replay would make a notebook slow to open.
_MOST_REPLAYED = 10_000


@dataclass(frozen=True)
class Solution:
    """A solution. In Jupyter it shows as an animation.

    Attributes:
        length: How many moves it has, in its metric.
        moves: The moves, in the notation that was asked for.
        optimal: Whether it is proven that no solution is shorter.
        lower_bound: The moves that the board is proven to need.
        generated: The nodes that the search generated.
        indices: Each step of the blank, as an index into `taquin.MOVES`.
        board: The start, as text.
        goal: The goal, as text.
        metric: "single" or "multi".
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

    def _repr_svg_(self) -> str | None:
        if len(self.indices) > _MOST_REPLAYED:
            return None
        question = _native.Question(self.board, self.goal, None, metric=self.metric)
        return question.replay_svg(self.indices)


@dataclass(frozen=True)
class Review:
    """How some moves compare with an optimal solution. Whatever is not proven is None.

    Attributes:
        finished: Whether they solve the board.
        length: How many they are.
        optimal: The board's optimal length.
        lower_bound: That is no less than this.
        upper_bound: Nor more than this.
        remaining: The distance from the goal after the last move.
        mistakes: The moves that led no nearer to the goal, by number from 1.
        better: For each of those a move that would have, or None if the board was solved.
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
