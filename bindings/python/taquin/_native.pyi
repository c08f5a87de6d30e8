from collections.abc import Callable
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["VERSION", "Question", "Solver", "step"]

_TextOrCells: TypeAlias = str | list[list[str]]
_RowsDone: TypeAlias = Callable[[int], None] | None

VERSION: str

@final
class Question:
    def __new__(
        cls,
        board: _TextOrCells | None,
        goal: _TextOrCells | None,
        size: str | None,
        *,
        metric: str = "single",
        heuristic: str = "pdb",
        notation: str = "blank",
        timeout: float | None = None,
        effort: int | None = None,
        at_most: int | None = None,
    ) -> Question: ...
    def shape(self) -> tuple[int, int]: ...
    def tiles(self) -> list[int]: ...
    def write(self, indices: list[int]) -> str: ...
    def replay_svg(self, indices: list[int]) -> str: ...

@final
class Solver:
    def __new__(
        cls,
        threads: int | None,
        memory: str | None,
        pdb_dir: str | PathLike[str] | None,
        device: str,
    ) -> Solver: ...
    @property
    def process(self) -> int: ...
    @property
    def threads(self) -> int: ...
    def solve(
        self,
        question: Question,
        progress: Callable[[int | None, int | None], None] | None,
        last: int | None,
    ) -> dict[str, Any]: ...
    def check(self, question: Question, moves: str) -> dict[str, Any]: ...
    def label(
        self,
        question: Question,
        boards: NDArray[Any],
        distances: NDArray[np.int32],
        best: NDArray[np.bool_] | None,
        progress: _RowsDone,
    ) -> None: ...
    def solutions(
        self, question: Question, boards: NDArray[Any], progress: _RowsDone
    ) -> dict[str, Any]: ...
    def estimates(
        self,
        question: Question,
        boards: NDArray[Any],
        values: NDArray[np.int32],
        progress: _RowsDone,
    ) -> None: ...
    def reviews(
        self,
        question: Question,
        boards: NDArray[Any],
        moves: NDArray[Any],
        skips_illegal: bool,
        progress: _RowsDone,
    ) -> dict[str, Any]: ...
    def scramble(
        self,
        question: Question,
        tiles: NDArray[Any],
        seed: int,
        distance: str | None,
        progress: _RowsDone,
    ) -> None: ...

def step(
    question: Question,
    boards: NDArray[Any],
    moves: NDArray[np.int8],
    legal: NDArray[np.bool_],
    first_row: int,
    threads: int,
) -> None: ...
